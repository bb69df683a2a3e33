// One entity: its facts, values and classes, and what is likely missing or suspect.

import { h } from "../core/dom.js";
import { live, more } from "../core/live.js";
import { available, isReport } from "../core/report.js";
import { patternAddress } from "../core/routes.js";
import { ask } from "../core/service.js";
import { count, sentence } from "../core/text.js";
import { factList } from "../parts/evidence.js";
import { heading, meter, nothing, remark, section } from "../parts/layout.js";
import { argumentsOf, chips, entityLink, idTag, linkTo, spelled } from "../parts/terms.js";

const FACTS = isReport ? 60 : 5000;
const DOUBTS = 5;
/** Every entity has some least likely facts, but those as likely as this are in no doubt. */
const SURE = 0.99;

/** @param {Route} route */
export function entityView({ query }) {
  const term = query.get("term") ?? "";
  if (!term) return heading("Search above for an entity");
  const doubts = (
    /** @type {"ListMissing" | "ListSuspect"} */ rpc,
    /** @type {string} */ title,
    /** @type {string} */ about,
  ) =>
    available(rpc, { term }) &&
    section(
      title,
      about,
      live(
        () => ask(rpc, { term, top: DOUBTS }),
        (list) => (rpc === "ListSuspect" ? suspects(list) : factList(list, false)),
      ),
    );
  // Drawn once, so that a new fact redraws only the regions that it changes.
  return live(
    async () => labelOf(term, await ask("ListFacts", { term, labels: true, limit: 1 })),
    (label) => [
      heading(label, { about: label === term ? [] : [h("code", term)] }),
      h(
        "div.pair.uneven",
        live(
          () => ask("ListFacts", { term, labels: true, limit: FACTS }),
          (page) => factsOf(term, page),
        ),
        live(() => ask("Describe", { term }), profile),
      ),
      doubts("ListMissing", "Likely missing", "The likeliest facts about it that are not stored."),
      doubts(
        "ListSuspect",
        "Most suspect",
        "Its stored facts that the rest of the KB speaks for least, each with the chance that it is true.",
      ),
    ],
  );
}

/** @param {pb.ListSuspectResponse} list */
function suspects({ facts, note }) {
  const doubted = facts.filter(({ probability }) => probability < SURE);
  return facts.length && !doubted.length
    ? nothing("None of its facts is in doubt.")
    : factList({ facts: doubted, note }, true);
}

/**
 * @param {string} term
 * @param {pb.ListFactsResponse} page
 */
function labelOf(term, { facts, shown }) {
  return shown[0]?.args[facts[0].args.indexOf(term)] ?? term;
}

/**
 * The facts, grouped by their predicate and by where the entity stands in them.
 * @param {string} term
 * @param {pb.ListFactsResponse} page
 */
function factsOf(term, { facts, shown }) {
  /** @type {Map<string, { label: string, pattern: pb.Fact, others: pb.Entity[][] }>} */
  const groups = new Map();
  facts.forEach((fact, index) => {
    const position = fact.args.indexOf(term);
    const pattern = {
      predicate: fact.predicate,
      args: fact.args.map((arg, at) => (at === position ? arg : "")),
    };
    const key = JSON.stringify(pattern);
    const group = groups.get(key) ?? { label: shown[index].predicate, pattern, others: [] };
    group.others.push(argumentsOf(fact, shown[index]).filter((_, at) => at !== position));
    groups.set(key, group);
  });
  // What is said of the entity comes before what merely mentions it.
  const ordered = [...groups].sort(
    ([, a], [, b]) =>
      a.pattern.args.indexOf(term) - b.pattern.args.indexOf(term) || a.label.localeCompare(b.label),
  );
  const rows = ordered.map(([key, { label, pattern, others }]) => {
    const head = spelled(
      label,
      pattern.args.map((arg) => h("i", arg ? "x" : "_")),
    );
    const completes = !isReport && pattern.args.length === 2;
    const draw = (/** @type {pb.Entity[][]} */ some) =>
      pattern.args.length === 2
        ? chips(some.flat())
        : h(
            "ul.chips.tuples",
            some.map((tuple) => h("li", tuple.map(entityLink))),
          );
    return h(
      "div",
      h(
        "dt",
        completes
          ? h("a", { href: patternAddress(pattern), title: "Complete this pattern" }, head)
          : head,
      ),
      h("dd", pattern.args.length > 1 ? more(key, others, 8, draw) : "true"),
    );
  });
  return h(
    "section.card",
    h("h2", facts.length < FACTS ? "Facts" : `The first ${count(FACTS)} facts`),
    more("facts", rows, 16, (some) => h("dl.facts", some)),
  );
}

/** @param {pb.DescribeResponse} description */
function profile({ kind, kindName, values, classes, newlyPlaced, remark: reason }) {
  if (!kind) return h("section.card", h("h2", "Kind"), h("p.muted", sentence(reason)));
  const membership = (/** @type {pb.Membership} */ each) =>
    h("li", h("div", h("small", idTag(each.of), each.ofName), linkTo(each)), meter(each.firmness));
  const list = (/** @type {string} */ title, /** @type {pb.Membership[]} */ all) =>
    all.length > 0 &&
    h(
      "div",
      h("h4", title),
      more(title, all, 8, (shown) => h("ul.memberships", shown.map(membership))),
    );
  return h(
    "section.card",
    h("h2", "Where it stands"),
    newlyPlaced && remark("It is newer than the features, and was placed from its facts just now."),
    h("div", h("h3.label", "Kind"), idTag(kind), linkTo({ id: kind, name: kindName })),
    list("Its values, and how firmly it holds them", values),
    list("Its class in each model", classes),
  );
}

// The completion box: a pattern with blanks, and the likeliest ways to fill them.

import { button, form, h, joined, put } from "../core/dom.js";
import { live } from "../core/live.js";
import { patternAddress } from "../core/routes.js";
import { ask } from "../core/service.js";
import { counted, rounded } from "../core/text.js";
import { ranked, reasonsFor } from "../parts/evidence.js";
import { heading, nothing, remark, section, tabs } from "../parts/layout.js";
import { suggesting } from "../parts/suggest.js";
import { entityLink, spelled } from "../parts/terms.js";

const CANDIDATES = 10;
const EXAMPLES = 6;
const ARITY = 64;

/** @param {string} text */
const mark = (text) => h("span.punctuation", { "aria-hidden": "true" }, text);

/** @param {Route} route */
export function completeView({ query }) {
  const given = query.getAll("arg").slice(0, ARITY);
  const [places, answers] = [h("span.arguments"), h("div")];
  const predicate = field(query.get("predicate") ?? "", "Predicate", true, ({ arity }) => {
    resize(arity);
    args[0].input.focus();
    submit();
  });
  const argument = (/** @type {string} */ term, /** @type {number} */ index) =>
    field(term, `Argument ${index + 1}`, false, submit);
  let args = (given.length ? given : ["", ""]).map(argument);

  /** @param {number} arity */
  function resize(arity) {
    args = Array.from(
      { length: Math.min(Math.max(arity, 1), ARITY) },
      (_, index) => args[index] ?? argument("", index),
    );
    put(
      places,
      args.map(({ box }, index) => [index > 0 && mark(","), box]),
    );
  }
  function submit() {
    const pattern = { predicate: predicate.term(), args: args.map(({ term }) => term()) };
    const isAsked = pattern.args.some(Boolean);
    if (isAsked || pattern.predicate) history.replaceState(null, "", patternAddress(pattern));
    put(
      answers,
      isAsked
        ? answersTo(pattern)
        : live(
            () => examples(pattern.predicate),
            (all) => all.length > 0 && section("Try one", "", exampleLinks(all)),
          ),
    );
  }
  resize(args.length);
  submit();

  const arity = (
    /** @type {string} */ sign,
    /** @type {string} */ label,
    /** @type {number} */ step,
  ) =>
    button(sign, () => resize(args.length + step), {
      class: "quiet",
      "aria-label": label,
      title: label,
    });
  return [
    heading("Complete a fact", {
      about: ["Leave a box empty to ask for it. The predicate can be the blank too."],
    }),
    form(
      "card pattern",
      submit,
      predicate.box,
      mark("("),
      places,
      mark(")"),
      h(
        "span.row",
        arity("−", "One argument fewer", -1),
        arity("+", "One argument more", 1),
        h("button.primary", "Complete"),
      ),
    ),
    answers,
  ];
}

/**
 * A box that shows a label and stands for its term. What is typed and not picked is sent as it is.
 * @param {string} term
 * @param {string} name
 * @param {boolean} predicates
 * @param {(match: pb.TermMatch) => void} picked
 */
function field(term, name, predicates, picked) {
  const input = h("input", {
    value: term,
    placeholder: predicates ? "predicate" : "blank",
    "aria-label": name,
  });
  let known = { term, label: term };
  const show = (/** @type {pb.TermMatch | undefined} */ match) => {
    if (match && input.value === term) input.value = (known = match).label;
  };
  // Without its label the term itself stays on show.
  if (term)
    ask("SearchTerms", { text: term, predicates }).then(
      ({ matches }) => show(matches.find((match) => match.term === term)),
      () => {},
    );
  const pick = (/** @type {pb.TermMatch} */ match) => picked((known = match));
  return {
    input,
    box: suggesting(input, { pick, predicates }),
    term: () => (input.value === known.label ? known.term : input.value.trim().replace(/^_$/, "")),
  };
}

/** @param {pb.Fact} pattern */
function answersTo(pattern) {
  if (pattern.predicate && pattern.args.every(Boolean))
    return live(() => ask("Score", { fact: pattern }), score);
  return live(
    () => ask("Complete", { pattern, top: CANDIDATES }),
    ({ candidates, estimate, note, stored, calibrated }) => {
      const row = (/** @type {pb.Candidate} */ candidate) => {
        const terms = candidate.terms.map((term, index) => {
          const label = candidate.labels[index];
          return index === 0 && !pattern.predicate
            ? h("span.predicate", label)
            : entityLink({ term, label });
        });
        return ranked(JSON.stringify(candidate.terms), joined(terms, ", "), candidate);
      };
      if (!candidates.length && !estimate)
        return nothing(note || "Nothing speaks for any candidate.");
      const about = [
        calibrated &&
          "Each figure is the chance that the candidate is right, given that the pattern has an answer that is not stored yet.",
        stored > 0 && `${counted(stored, "stored answer is", "stored answers are")} left out.`,
      ];
      return [
        remark(note),
        estimate && quantity(estimate),
        candidates.length > 0 &&
          section(
            "Candidates",
            about.filter(Boolean).join(" "),
            h("ol.card.ranking", candidates.map(row)),
          ),
      ];
    },
  );
}

/** @param {pb.ScoreResponse} score */
function score(score) {
  if (score.unknown.length) return nothing(score.note);
  const claim = score.stored
    ? "This fact is stored. Going by the other facts alone:"
    : "This fact is not stored.";
  return [
    remark(score.note),
    section("The chance that it is true", "", h("ol.card.ranking", ranked("score", claim, score))),
  ];
}

/** @param {pb.Estimate} estimate */
function quantity({ value, low, high, unit, reasons }) {
  // The quantity may be a year.
  const plain = (/** @type {number} */ number) => rounded(number).replace(/^(\d),(\d+)$/, "$1$2");
  const figure = h(
    "div",
    h("b.figure", `${plain(value)} ${unit}`),
    h("p.muted", `Nine times in ten it is from ${plain(low)} to ${plain(high)}.`),
  );
  return section("Estimate", "", h("div.card", figure, reasonsFor("estimate", reasons)));
}

/**
 * Stored facts to make patterns of: one of each common predicate, or a few of the one chosen.
 * @param {string} chosen
 */
async function examples(chosen) {
  const { predicates } = await ask("GetStatus", { top: 4 * EXAMPLES });
  const learnt = predicates.filter(
    ({ slots }) => slots.length > 1 && slots.every(({ role }) => role !== "SLOT_ROLE_LABELS"),
  );
  const names = chosen ? [chosen] : learnt.slice(0, EXAMPLES).map(({ predicate }) => predicate);
  return Promise.all(
    names.map((predicate) => ask("ListFacts", { predicate, labels: true, limit: 1 })),
  );
}

/** @param {pb.ListFactsResponse[]} pages */
function exampleLinks(pages) {
  const blanked = (/** @type {string[]} */ args, /** @type {string} */ blank) => [
    ...args.slice(0, -1),
    blank,
  ];
  const stored = pages.flatMap(({ facts, shown }) => (facts.length ? [[facts[0], shown[0]]] : []));
  return tabs(
    "Examples",
    stored.map(([{ predicate, args }, shown]) => [
      patternAddress({ predicate, args: blanked(args, "") }),
      spelled(shown.predicate, blanked(shown.args, "_")),
      false,
    ]),
  );
}

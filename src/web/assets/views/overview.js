// The counts, each learner's state, and the code length; or how to add facts to an empty daemon.

import { h, joined } from "../core/dom.js";
import { live, more } from "../core/live.js";
import { daemon } from "../core/monitor.js";
import { isReport } from "../core/report.js";
import { address } from "../core/routes.js";
import { Gone, ask } from "../core/service.js";
import { count, counted, duration, percent, rounded, sentence, sum } from "../core/text.js";
import { curve } from "../parts/curve.js";
import { heading, meter, section, stat, table } from "../parts/layout.js";
import { uploader } from "../parts/upload.js";
import { featureCard } from "./kinds.js";

const PREDICATES = 1000;
const STRONGEST = 3;
/** @type {Record<pb.SlotRole, [one: string, many: string]>} */
const ROLES = {
  SLOT_ROLE_UNSPECIFIED: ["term", "terms"],
  SLOT_ROLE_ENTITIES: ["entity", "entities"],
  SLOT_ROLE_CATEGORIES: ["category", "categories"],
  SLOT_ROLE_QUANTITIES: ["quantity", "quantities"],
  SLOT_ROLE_LABELS: ["label", "labels"],
};

export function overviewView() {
  const page = h(
    "div.view.overview",
    live(load, ({ status, found }) => (Number(status.facts) ? draw(status, found) : welcome())),
  );
  if (!isReport) page.append(uploader(page));
  return page;
}

async function load() {
  const status = await ask("GetStatus", { top: PREDICATES });
  const hasFeatures = status.learners.some(({ name }) => name === "features");
  // The learners have a region of their own, which follows every step.
  return {
    status: { ...status, learners: [] },
    found: hasFeatures ? await ask("ListFeatures", {}) : undefined,
  };
}

function welcome() {
  return h(
    "section.welcome",
    h("h1", "There are no facts yet"),
    h(
      "p.muted",
      "Give facetry the facts of your knowledge base. It finds the concepts that organise them, what is missing or wrong, and what to find out next. Drop a file below, or send one of any size from a terminal:",
    ),
    h("pre", `facetry ingest --server ${location.origin} facts.tsv`),
  );
}

/**
 * @param {pb.GetStatusResponse} status
 * @param {pb.ListFeaturesResponse} [found]
 */
function draw(status, found) {
  const features =
    found?.kinds.flatMap((kind) => kind.features.map((feature) => ({ kind, feature }))) ?? [];
  const strongest = features
    .sort((a, b) => b.feature.bitsSaved - a.feature.bitsSaved)
    .slice(0, STRONGEST);
  const saved = found?.plainBitsPerFact ? 1 - found.bitsPerFact / found.plainBitsPerFact : 0;
  const sources = status.sources.slice(0, 5).map(({ name, facts }) => `${name} (${count(facts)})`);
  const from =
    status.sources.length > 1 &&
    `${counted(status.sources.length, "source")}: ${sources.join(", ")}`;
  return [
    heading("Overview", { about: [from], tools: h("small", `facetry ${status.version}`) }),
    h(
      "dl.card.stats",
      stat(count(status.facts), "Facts"),
      stat(count(status.entities), "Entities"),
      stat(count(status.predicateCount), "Predicates"),
      found && [
        stat(count(found.kinds.length), "Kinds"),
        stat(count(sum(found.kinds.map((kind) => kind.features.length))), "Features"),
        stat(
          found.bitsPerFact ? found.bitsPerFact.toFixed(2) : "–",
          "Bits a fact",
          saved > 0 ? `${percent(saved)} saved` : "",
        ),
      ],
    ),
    live(
      learners,
      (all) => learning(all, found?.plainBitsPerFact),
      () => JSON.stringify(daemon.status?.learners),
    ),
    strongest.length > 0 &&
      section(
        "Strongest features",
        "Those that shorten the description of the facts the most.",
        h(
          "div.cards.fitted",
          strongest.map(({ kind, feature }) => featureCard(feature, 5, kind)),
        ),
        h("a", { href: address("features") }, "All kinds and features →"),
      ),
    section(
      "Predicates",
      "What each argument holds was worked out from the facts, unless a user has set it.",
      predicates(status),
    ),
  ];
}

async function learners() {
  if (!daemon.status) throw new Gone(daemon.trouble);
  // A result on no facts has no length to speak of.
  return daemon.status.learners.map((each) => ({
    ...each,
    history: each.history.filter(({ length }) => length > 0),
  }));
}

/**
 * @param {pb.LearnerStatus[]} learners
 * @param {number} [plain] Bits a fact with no features.
 */
function learning(learners, plain) {
  const charted = learners.find(({ history }) => history.length);
  const [unit, baseline] = charted?.name === "features" ? ["bits a fact", plain] : ["nits", 0];
  const chart = charted
    ? curve(charted.history, unit, baseline)
    : h("p.empty", "No result has been published since the daemon started.");
  return h(
    "div.learning",
    h(
      "section.card",
      h(
        "header",
        h("h2", "Code length"),
        h(
          "p.muted",
          `The length of the message that states the facts, in ${unit}. Shorter is better.`,
        ),
      ),
      chart,
    ),
    h("section.card", h("h2", "Learners"), h("ul.learners", learners.map(learner))),
  );
}

/** @param {pb.LearnerStatus} learner */
function learner({ name, settled, failure, stage, progress, revision, cpuSeconds, history }) {
  const state = failure ? "failing" : settled ? "settled" : stage ? "learning" : "waiting";
  const last = history.at(-1);
  const length = last && `${rounded(last.length)} ${name === "features" ? "bits a fact" : "nits"}`;
  return h(
    "li",
    h(
      "div.spread",
      h("strong", sentence(name)),
      h("span.state", { "data-state": state }, sentence(state)),
    ),
    state === "learning" && h("div.spread", h("small", sentence(stage)), meter(progress)),
    failure && h("p.problem", failure),
    h(
      "small",
      joined([length, `revision ${count(revision)}`, `${duration(cpuSeconds)} of CPU`], " · "),
    ),
  );
}

/** @param {pb.GetStatusResponse} status */
function predicates({ predicates, predicateCount }) {
  const slot = (/** @type {pb.SlotStatus} */ { role, distinct, unit, example, overridden }) =>
    h(
      "div",
      counted(distinct, ...ROLES[role]),
      unit && ` in ${unit}`,
      overridden && " (set)",
      h("small", example),
    );
  const row = (/** @type {pb.PredicateStatus} */ { predicate, label, facts, slots }) => [
    h("span.predicate", { title: predicate }, label),
    count(facts),
    h("div.slots", slots.map(slot)),
  ];
  return h(
    "div.card",
    more("predicates", predicates, 8, (shown) =>
      table("Predicates", ["Predicate", "#Facts", "Arguments"], shown.map(row)),
    ),
    Number(predicateCount) > predicates.length &&
      h("small", `Only the ${count(predicates.length)} commonest are listed.`),
  );
}

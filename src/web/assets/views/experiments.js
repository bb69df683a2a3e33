// What to find out next, answered in place.

import { button, form, h } from "../core/dom.js";
import { live } from "../core/live.js";
import { write } from "../core/monitor.js";
import { isReport } from "../core/report.js";
import { address, addressOf } from "../core/routes.js";
import { ask } from "../core/service.js";
import { percent, rounded, sentence } from "../core/text.js";
import { heading, nothing, tabs } from "../parts/layout.js";
import { attempt } from "../parts/notices.js";
import { suggesting } from "../parts/suggest.js";
import { entityLink, linkTo } from "../parts/terms.js";

const EXPERIMENTS = 12;
/** @type {[string, pb.ExperimentType][]} */
const TYPES = [
  ["all", "EXPERIMENT_TYPE_UNSPECIFIED"],
  ["question", "EXPERIMENT_TYPE_QUESTION"],
  ["example", "EXPERIMENT_TYPE_EXAMPLE"],
  ["prescription", "EXPERIMENT_TYPE_PRESCRIPTION"],
];

/** @param {Route} route */
export function experimentsView({ query }) {
  const [, by] = TYPES.find(([name]) => name === query.get("by")) ?? TYPES[0];
  const choices = tabs(
    "Types",
    TYPES.map(([name, type]) => [
      address("experiments", { by: name }),
      sentence(name === "all" ? name : `${name}s`),
      type === by,
    ]),
  );
  return [
    heading("Experiments", {
      about: ["What to find out next, chosen where good but different models disagree."],
      tools: choices,
    }),
    live(
      () => ask("SuggestExperiments", { by, top: EXPERIMENTS }),
      ({ experiments, note }) =>
        experiments.length
          ? h("div.cards.wide", experiments.map(card))
          : nothing(note || "There is nothing to ask."),
    ),
  ];
}

/** @param {pb.Experiment} experiment */
function card(experiment) {
  const { by, instruction, conditions, gain, entity, kind, kindName, expectations } = experiment;
  const expectation = (/** @type {pb.Expectation} */ each) =>
    h(
      "li",
      h("a.id", { href: addressOf(each.class || each.model) }, each.model),
      h("span", each.text),
    );
  const figure = rounded(Number(gain.toPrecision(2)));
  // The gain of an example is not a length.
  const worth = by === "EXPERIMENT_TYPE_EXAMPLE" ? `gain ${figure}` : `${figure} nits to gain`;
  return h(
    "article.card.experiment",
    h(
      "div.spread",
      h("span.tag", sentence(TYPES.find(([, type]) => type === by)?.[0] ?? "")),
      h("small", { title: "What it is expected to teach" }, worth),
    ),
    h(
      "header",
      h("h2", conditions.length ? "Find or make a thing with these values." : instruction),
      h(
        "p.muted",
        entity && ["See ", entityLink(entity), " · "],
        "Kind: ",
        linkTo({ id: kind, name: kindName }),
      ),
    ),
    conditions.length > 0 &&
      h(
        "ul.chips",
        conditions.map((condition) => h("li", condition)),
      ),
    h("ul.expectations", expectations.map(expectation)),
    !isReport && answers(experiment),
  );
}

/** @param {pb.Experiment} experiment */
function answers({ id, question, choices }) {
  const input = h("input", {
    required: true,
    placeholder: choices.length ? "Another value" : "The value",
    "aria-label": "The value",
  });
  const answer = (/** @type {Asked<"Answer">} */ found) =>
    attempt(async () => {
      const { text } = await write("Answer", { id, ...found });
      input.value = "";
      return text;
    });
  const verdict = (/** @type {string} */ label, /** @type {pb.Verdict} */ verdict) =>
    button(label, () => answer({ verdict }));
  const unknown = button("Cannot find out", () => answer({ verdict: "VERDICT_CANNOT_FIND_OUT" }), {
    class: "quiet",
  });
  if (!question)
    return h(
      "div.row.answers",
      verdict("Done", "VERDICT_TRUE"),
      verdict("There is none", "VERDICT_FALSE"),
      unknown,
    );
  if (question.args.every(Boolean))
    return h(
      "div.row.answers",
      verdict("Yes", "VERDICT_TRUE"),
      verdict("No", "VERDICT_FALSE"),
      unknown,
    );

  const choice = (/** @type {pb.Choice} */ { value, probability }) =>
    value &&
    button([value.label, " ", h("small", percent(probability))], () =>
      answer({ value: value.term }),
    );
  /** @type {pb.TermMatch | undefined} */
  let picked;
  const submit = () =>
    answer(picked?.label === input.value ? { value: picked.term } : { text: input.value.trim() });
  return h(
    "div.row.answers",
    choices.slice(0, 6).map(choice),
    form(
      "row",
      submit,
      suggesting(input, { pick: (match) => (picked = match) }),
      h("button.primary", "Answer"),
    ),
    button("It has none", () => answer({ verdict: "VERDICT_FALSE" }), { class: "quiet" }),
    unknown,
  );
}

// What a kind, a value or a class means: its hints, how well they fit, and its members.

import { h } from "../core/dom.js";
import { fold, more } from "../core/live.js";
import { count, counted, percent, sum } from "../core/text.js";
import { remark } from "./layout.js";
import { nameOf } from "./naming.js";
import { colour, mark, sizeBar } from "./partition.js";
import { chips, idTag, listed } from "./terms.js";

const TYPICAL = 6;

/**
 * The best hint, with the others folded away.
 * @param {string} id
 * @param {pb.Hint[]} hints
 */
export function hintsOf(id, [best, ...others]) {
  if (!best)
    return h("p.muted", "No description in the KB’s own predicates fits better than chance.");
  return [
    hint(best),
    others.length > 0 &&
      fold(`hints of ${id}`, counted(others.length, "other hint"), others.map(hint)),
  ];
}

/** @param {pb.Hint} hint */
function hint({ text, hits, size, covered, phi, precision, recall, missed, outsiders }) {
  const [unfit, others] = [size - hits, covered - hits];
  const piece = (/** @type {string} */ name, /** @type {number} */ size) =>
    size > 0 && h("span", { class: name, "--size": size });
  return h(
    "div.hint",
    h(
      "div.spread",
      h("code", text),
      h(
        "span.phi",
        {
          title: `Correlation: 0 is chance, 1 is exact. Precision ${percent(precision)}, recall ${percent(recall)}.`,
        },
        `φ ${phi.toFixed(2)}`,
      ),
    ),
    h(
      "div.overlap",
      { "aria-hidden": "true" },
      piece("hits", hits),
      piece("missed", unfit),
      piece("outsiders", others),
    ),
    h(
      "ul.key",
      h(
        "li",
        h("i.hits"),
        h(
          "span",
          unfit ? `${count(hits)} of ${count(size)} members fit` : "Every member fits",
          !others && ", and nothing else does",
        ),
      ),
      exceptions("missed", counted(unfit, "member does not", "members do not"), unfit, missed),
      exceptions(
        "outsiders",
        counted(others, "other fits too", "others fit too"),
        others,
        outsiders,
      ),
    ),
  );
}

/**
 * @param {string} name
 * @param {string} text
 * @param {number} number
 * @param {pb.Entity[]} examples
 */
function exceptions(name, text, number, examples) {
  const shown = examples.slice(0, 3);
  return (
    number > 0 &&
    h(
      "li",
      h("i", { class: name }),
      h("span", text, shown.length > 0 && [": ", listed(shown, number)]),
    )
  );
}

/**
 * The values of a feature or the classes of a model, in detail.
 * @template {pb.FeatureValue | pb.ModelClass} P
 * @param {P[]} parts
 * @param {string} target The id that the address names, which may be that of a part.
 * @param {(part: P) => Child} [extra]
 */
export function partCards(parts, target, extra) {
  const of = sum(parts.map(({ size }) => size));
  const first = Math.max(parts.length > 9 ? 6 : 9, parts.findIndex(({ id }) => id === target) + 1);
  const card = (/** @type {P} */ part, /** @type {number} */ index) =>
    partCard(part, { index, of, target }, extra?.(part));
  return h(
    "section.section",
    h("h2.unseen", "How it sorts them"),
    sizeBar(parts),
    more("parts", parts, first, (shown) => h("div.cards.fitted", shown.map(card))),
  );
}

/**
 * @param {pb.FeatureValue | pb.ModelClass} part
 * @param {{ index: number, of: number, target: string }} place
 * @param {Child} extra
 */
function partCard(part, { index, of, target }, extra) {
  return h(
    "article.card.part",
    colour(index),
    { "data-target": part.id === target },
    h(
      "header",
      h("div.marked", mark(index), nameOf("h3", part)),
      h("p.muted", idTag(part.id), `${counted(part.size, "member")} · ${percent(part.size / of)}`),
    ),
    h(
      "div.members",
      "remark" in part && remark(part.remark),
      part.typical.length > 0 &&
        h("div", h("h4", "Typical members"), chips(part.typical.slice(0, TYPICAL))),
      extra,
    ),
    h("div.meaning", hintsOf(part.id, part.hints)),
  );
}

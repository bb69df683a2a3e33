// One feature: its values, its regularities and its tables.

import { h } from "../core/dom.js";
import { more } from "../core/live.js";
import { available } from "../core/report.js";
import { address, addressOf } from "../core/routes.js";
import { counted } from "../core/text.js";
import { featureTable } from "../parts/heatmap.js";
import { partCards } from "../parts/hints.js";
import { heading, meter, remark, section, tabs } from "../parts/layout.js";
import { nameOf, pinButton, pinnedTag } from "../parts/naming.js";
import { marked } from "../parts/partition.js";
import { idTag } from "../parts/terms.js";

/** Tables with more columns than this need the whole width. */
const SIDE_BY_SIDE = 6;

/**
 * @param {pb.Kind} kind
 * @param {pb.Feature} feature
 * @param {pb.FeatureTable[]} tables
 * @param {string} target The id of the feature, or of the value to draw the eye to.
 */
export function featurePage(kind, feature, tables, target) {
  const { values, regularities } = feature;
  const isWide = values.length > SIDE_BY_SIDE;
  const about = [
    [
      idTag(feature.id),
      pinnedTag(feature),
      `Sorts ${counted(kind.size, "member")} into ${counted(values.length, "value")}`,
    ],
    `saves ${counted(feature.bitsSaved, "bit")}`,
  ];
  const regularity = (/** @type {pb.Regularity} */ { text, count, of }) =>
    h("li", meter(count / of), h("span", text));
  return [
    heading(nameOf("h1", feature), { trail: trailTo(kind), about, tools: pinButton(feature) }),
    remark(feature.remark),
    partCards(values, target),
    tables.length > 0 &&
      section(
        "Tables",
        "The facts of each predicate, by the values of their arguments. The shade is a cell’s share of its column.",
        h(
          "div.row",
          values.map(({ id }) => marked(values, id)),
        ),
        more("tables", tables, isWide ? 3 : 6, (shown) =>
          h(
            "div",
            { class: isWide ? "cards whole" : "cards wide" },
            shown.map((table) => featureTable(values, table)),
          ),
        ),
      ),
    regularities.length > 0 &&
      section(
        "Regularities",
        "The strongest rows of the tables, in words.",
        h(
          "div.card",
          more("regularities", regularities, 5, (shown) =>
            h("ul.regularities", shown.map(regularity)),
          ),
        ),
      ),
    kind.features.length > 1 &&
      section("Cross it with another feature", "", crossings(kind, feature)),
  ];
}

/**
 * @param {pb.Kind} kind
 * @returns {[string, string][]}
 */
export function trailTo({ id, name }) {
  return [
    [address("features"), "Features"],
    [addressOf(id), name],
  ];
}

/**
 * @param {pb.Kind} kind
 * @param {pb.Feature} feature
 * @param {string} [current]
 */
export function crossings(kind, feature, current) {
  const others = kind.features.filter(
    ({ id }) => id !== feature.id && available("GetHints", { id: feature.id, crossedWith: id }),
  );
  return tabs(
    "Cross with",
    others.map(({ id, name }) => [addressOf(feature.id, id), [idTag(id), name], id === current]),
  );
}

// Every kind with its features, and one kind on its own.

import { h, joined } from "../core/dom.js";
import { more } from "../core/live.js";
import { address } from "../core/routes.js";
import { counted, sum } from "../core/text.js";
import { hintsOf } from "../parts/hints.js";
import { heading, nothing, remark, section } from "../parts/layout.js";
import { nameOf, pinButton, pinnedTag } from "../parts/naming.js";
import { partition } from "../parts/partition.js";
import { chips, idTag, linkTo, listed } from "../parts/terms.js";

/** The features that the gallery shows of each kind. */
const PREVIEWED = 3;

/** @param {pb.ListFeaturesResponse} found */
export function gallery({ kinds, provisional, remark: reason }) {
  const features = sum(kinds.map((kind) => kind.features.length));
  const about =
    "A kind is a set of entities that fill the same slots. Each of its features sorts them in an independent way.";
  const [rich, plain] = [
    kinds.filter((kind) => kind.features.length),
    kinds.filter((kind) => !kind.features.length),
  ];
  const plainCard = (/** @type {pb.Kind} */ kind) =>
    h("article.card", h("header", h("h3", linkTo(kind)), kindLine(kind)));
  return [
    heading("Features", {
      about: [`${counted(features, "feature")} in ${counted(kinds.length, "kind")}. ${about}`],
    }),
    kinds.length > 0 &&
      provisional &&
      remark("These are early results. Names and hints come when the search has ended."),
    !features && nothing(reason || "Nothing has been found yet."),
    rich.length > 0 && more("kinds", rich, 10, (shown) => h("div.view", shown.map(preview))),
    plain.length > 0 &&
      section(
        "Kinds without features",
        "No way of sorting their members makes the message shorter.",
        more("plain kinds", plain, 12, (shown) => h("div.cards", shown.map(plainCard))),
      ),
  ];
}

/** @param {pb.Kind} kind */
function kindLine(kind) {
  return h(
    "p.muted",
    idTag(kind.id),
    pinnedTag(kind),
    counted(kind.size, "member"),
    kind.typical.length > 0 && [": ", listed(kind.typical, kind.size)],
  );
}

/** @param {pb.Kind} kind */
function preview(kind) {
  return h(
    "section.section",
    h("header", h("h2", linkTo(kind)), kindLine(kind)),
    more(kind.id, kind.features, PREVIEWED, (shown) => featureCards(shown)),
  );
}

/** @param {pb.Feature[]} features */
function featureCards(features) {
  const room = features.length === 1 ? 12 : 6;
  return h(
    "div.cards.fitted",
    features.map((feature) => featureCard(feature, room)),
  );
}

/**
 * @param {pb.Feature} feature
 * @param {number} room For this many values.
 * @param {pb.Kind} [kind] Where the card does not stand under its kind.
 */
export function featureCard(feature, room, kind) {
  const about = [
    `saves ${counted(feature.bitsSaved, "bit")}`,
    feature.restates && `restates ${feature.restates}`,
    kind && h("span", "of ", linkTo(kind)),
  ];
  return h(
    "article.card.feature",
    h(
      "header",
      h("h3", linkTo(feature)),
      h("p.muted", idTag(feature.id), pinnedTag(feature), joined(about, " · ")),
    ),
    partition(feature.id, feature.values, room),
  );
}

/** @param {pb.Kind} kind */
export function kindPage(kind) {
  const about = [
    [idTag(kind.id), pinnedTag(kind), `A kind with ${counted(kind.size, "member")}`],
    h("a", { href: address(`models/${kind.id}`) }, "Its models"),
  ];
  return [
    heading(nameOf("h1", kind), {
      trail: [[address("features"), "Features"]],
      about,
      tools: pinButton(kind),
    }),
    remark(kind.remark),
    h(
      "div.pair",
      h("section.card", h("h2", "What sets it apart"), hintsOf(kind.id, kind.hints)),
      h("section.card", h("h2", "Typical members"), chips(kind.typical)),
    ),
    section(
      counted(kind.features.length, "feature"),
      kind.features.length
        ? "Each member has one value of each feature."
        : "No way of sorting its members makes the message shorter.",
      featureCards(kind.features),
    ),
  ];
}

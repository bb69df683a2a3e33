// Two models side by side, their contingency table, and the entities in dispute.

import { h } from "../core/dom.js";
import { live, more } from "../core/live.js";
import { available } from "../core/report.js";
import { addressOf } from "../core/routes.js";
import { ask } from "../core/service.js";
import { count, counted, percent, sum } from "../core/text.js";
import { listModels, rivalsOf, standing, trailTo } from "../parts/archive.js";
import { columnMark, heatMap } from "../parts/heatmap.js";
import { heading, section, stat, table } from "../parts/layout.js";
import { marked, partition } from "../parts/partition.js";
import { entityLink, idTag, linkTo } from "../parts/terms.js";

const DISPUTES = 100;
/** More columns than this have room only for their marks. */
const NAMED_COLUMNS = 5;

/**
 * @param {string} first
 * @param {string} second
 */
export function comparison(first, second) {
  const load = async () => {
    const compared = await ask("CompareModels", { first, second, top: DISPUTES });
    const archive = (await listModels(compared.first?.kind ?? "")).models;
    // A report holds each model only once, in the list.
    const [one, other] = [first, second].map((id) => archive.find((model) => model.id === id));
    return { compared: { first: one, second: other, ...compared }, archive };
  };
  return live(load, ({ compared, archive }) => draw(compared, archive));
}

/**
 * @param {pb.CompareModelsResponse} compared
 * @param {pb.Model[]} archive
 */
function draw(
  { first, second, reading, predictions, descriptions, rows, disputed, disputes },
  archive,
) {
  if (!first || !second) return null;
  const objects = sum(rows.flatMap(({ counts }) => counts));
  const lambdas = (/** @type {string} */ name, /** @type {pb.Lambdas | undefined} */ both) =>
    both &&
    stat(
      `${both.secondFromFirst.toFixed(2)} / ${both.firstFromSecond.toFixed(2)}`,
      name,
      `λ of ${second.id} from ${first.id} / the reverse`,
    );
  const swapped = available("CompareModels", { first: second.id, second: first.id });
  return [
    heading(`${first.id} against ${second.id}`, {
      trail: trailTo(first),
      about: [reading],
      tools: swapped && h("a.button", { href: addressOf(second.id, first.id) }, "Swap"),
    }),
    h(
      "dl.card.stats",
      stat(count(disputed), "In dispute", `of ${count(objects)}`),
      lambdas("Same predictions", predictions),
      lambdas("Same descriptions", descriptions),
    ),
    h("div.pair", side(first), side(second)),
    section(
      "Contingency table",
      `The members by their class in ${first.id} (rows) and in ${second.id} (columns). The shade is a cell’s share of its row, and a dashed cell is in dispute.`,
      h("div.card.contingency", contingency(first, second, rows)),
    ),
    disputes.length > 0 &&
      section(
        "Entities in dispute",
        "The best-connected of those that the two put in classes that do not correspond.",
        disputeList(first, second, disputes),
      ),
    archive.length > 2 &&
      section(`Compare ${first.id} with another model`, "", rivalsOf(first, archive, second.id)),
  ];
}

/** @param {pb.Model} model */
function side(model) {
  const about = `${counted(model.classes.length, "class", "classes")} · ${count(model.nits)} nits, ${standing(model)}`;
  return h(
    "section.card",
    h("header", h("h2", linkTo(model)), h("p.muted", idTag(model.id), about)),
    partition(model.id, model.classes),
  );
}

/**
 * @param {pb.Model} first
 * @param {pb.Model} second
 * @param {pb.ContingencyRow[]} rows
 */
function contingency(first, second, rows) {
  // Each column comes where its largest cell's row does, so that agreement shows as a diagonal.
  const peak = (/** @type {number} */ column) => {
    const counts = rows.map(({ counts }) => counts[column]);
    return counts.indexOf(Math.max(...counts));
  };
  const order = second.classes.map((_, column) => column).sort((a, b) => peak(a) - peak(b));
  const lines = rows.map(({ counts, counterpart }, row) => ({
    head: marked(first.classes, first.classes[row].id),
    cells: order.map((column) => ({
      count: counts[column],
      share: counts[column] / (sum(counts) || 1),
      about: `In ${second.id}: ${second.classes[column].name}`,
      disputed: second.classes[column].id !== counterpart,
    })),
  }));
  return heatMap(
    "Contingency table",
    order.map((column) =>
      order.length > NAMED_COLUMNS
        ? columnMark(second.classes[column], column)
        : marked(second.classes, second.classes[column].id),
    ),
    lines,
  );
}

/**
 * The entities in dispute, cell by cell.
 * @param {pb.Model} first
 * @param {pb.Model} second
 * @param {pb.Dispute[]} disputes
 */
function disputeList(first, second, disputes) {
  const cells = Map.groupBy(
    disputes,
    ({ firstClass, secondClass }) => `${firstClass} ${secondClass}`,
  );
  const entity = (/** @type {pb.Dispute} */ { entity, firstMembership, secondMembership }) =>
    entity &&
    h(
      "li",
      {
        title: `${percent(firstMembership)} sure in ${first.id}, ${percent(secondMembership)} in ${second.id}`,
      },
      entityLink(entity),
    );
  const rows = [...cells.values()].map((cell) => [
    marked(first.classes, cell[0].firstClass),
    marked(second.classes, cell[0].secondClass),
    h("ul.chips", cell.slice(0, 12).map(entity)),
  ]);
  return h(
    "div.card.disputes",
    more("disputes", rows, 10, (shown) =>
      table(
        "Entities in dispute",
        [`Class in ${first.id}`, `Class in ${second.id}`, "Entities"],
        shown,
      ),
    ),
  );
}

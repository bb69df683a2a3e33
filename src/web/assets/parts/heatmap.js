// Tables of counts, shaded. The figure stands in each cell, so the shade only repeats it.

import { h } from "../core/dom.js";
import { count, counted, percent, sum } from "../core/text.js";
import { scrolling } from "./layout.js";
import { mark, marked } from "./partition.js";
import { linkTo, spelled } from "./terms.js";

const ROWS = 12;

/**
 * @typedef {object} Cell
 * @property {number} count
 * @property {number} share From 0 to 1.
 * @property {string} about
 * @property {boolean} [disputed]
 */

/**
 * @param {string} label
 * @param {Child[]} columns
 * @param {{ head: Child, cells: Cell[] }[]} rows
 */
export function heatMap(label, columns, rows) {
  const cell = (/** @type {Cell} */ { count: number, share, about, disputed }) => {
    const heat = Math.sqrt(share);
    const shade = { "--heat": heat.toFixed(3), "data-disputed": number > 0 && disputed };
    return h("td", shade, { title: about }, number ? count(number) : "·");
  };
  const head = h(
    "tr",
    h("td"),
    columns.map((column) => h("th", { scope: "col" }, column)),
  );
  const body = rows.map(({ head, cells }) =>
    h("tr", h("th", { scope: "row" }, head), cells.map(cell)),
  );
  return scrolling(
    label,
    h("table.heat", { "--columns": columns.length }, h("thead", head), h("tbody", body)),
  );
}

/**
 * @param {{ name: string }} part
 * @param {number} index
 */
export const columnMark = ({ name }, index) => h("span", { title: name }, mark(index));

/**
 * One of a feature's tables. Its values are the columns, because they are few and have marks; the
 * rows are whatever the other arguments are, whose names need the room.
 * @param {pb.FeatureValue[]} values
 * @param {pb.FeatureTable} table
 */
export function featureTable(values, { label, facts, rows: tuples }) {
  const columnOf = (/** @type {pb.TableCell} */ { id }) =>
    values.findIndex((value) => value.id === id);
  const own = tuples[0]?.cells.findIndex((cell) => columnOf(cell) >= 0) ?? -1;
  if (own < 0) return null;

  /** @type {Map<string, { others: pb.TableCell[], counts: number[] }>} */
  const byOthers = new Map();
  for (const { cells, count } of tuples) {
    const others = cells.filter(({ text }, position) => position !== own && text);
    const key = JSON.stringify(others);
    const row = byOthers.get(key) ?? { others, counts: values.map(() => 0) };
    row.counts[columnOf(cells[own])] += count;
    byOthers.set(key, row);
  }
  const all = [...byOthers.values()].sort((a, b) => sum(b.counts) - sum(a.counts));
  // With one row, each column would be all of itself.
  const totals = values.map((_, column) =>
    all.length > 1 ? sum(all.map(({ counts }) => counts[column])) : facts,
  );
  const rows = all.slice(0, ROWS).map(({ others, counts }) => {
    const shares = counts.map((count, column) => count / (totals[column] || 1));
    const name = (/** @type {pb.TableCell} */ { id, text }) =>
      marked(values, id) || (id ? linkTo({ id, name: text }) : h("span.name", text));
    return {
      head: others.length
        ? others.map((cell) => h("div", { title: cell.text }, name(cell)))
        : "Facts",
      cells: counts.map((count, column) => ({
        count,
        share: shares[column],
        about: `${percent(shares[column])} of ${counted(totals[column], "fact")}`,
      })),
      peak: shares.indexOf(Math.max(...shares)),
      start:
        others.length === 1 && !others[0].id
          ? parseFloat(others[0].text.replace(/^under .*/, "-Infinity"))
          : NaN,
    };
  });
  // Intervals keep their order. Other rows go by their value, so that a pattern shows as a diagonal.
  const order = rows.some(({ start }) => Number.isNaN(start)) ? "peak" : "start";
  rows.sort((a, b) => a[order] - b[order]);

  const unseen = facts - sum(rows.flatMap(({ cells }) => cells.map(({ count }) => count)));
  const roles = tuples[0].cells.map(({ text }, position) =>
    h("i", position === own ? "column" : text ? "row" : "_"),
  );
  return h(
    "figure.card",
    h("figcaption.spread", spelled(label, roles), h("small", counted(facts, "fact"))),
    heatMap(`Table of ${label}`, values.map(columnMark), rows),
    unseen > 0 && h("small", `${counted(unseen, "rarer fact")} left out`),
  );
}

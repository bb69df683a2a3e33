// Two features of a kind crossed, as a grid of members.

import { h } from "../core/dom.js";
import { addressOf } from "../core/routes.js";
import { count } from "../core/text.js";
import { heading, scrolling, section } from "../parts/layout.js";
import { marked } from "../parts/partition.js";
import { linkTo, listed } from "../parts/terms.js";
import { crossings, trailTo } from "./feature.js";

const MEMBERS = 5;

/**
 * @param {pb.Kind} kind
 * @param {pb.Feature} rows
 * @param {pb.Feature} columns
 * @param {pb.GridCell[]} grid
 */
export function crossed(kind, rows, columns, grid) {
  const largest = Math.max(...grid.map(({ size }) => size));
  const cell = (/** @type {pb.FeatureValue} */ row, /** @type {pb.FeatureValue} */ column) => {
    const { size = 0, typical = [] } =
      grid.find((cell) => cell.row === row.id && cell.column === column.id) ?? {};
    const expected = (row.size * column.size) / kind.size;
    return h(
      "td",
      { "--heat": (size / largest).toFixed(3) },
      h("div.spread", h("b", count(size)), h("small", `${count(expected)} expected`)),
      h("p", listed(typical.slice(0, MEMBERS), size)),
    );
  };
  const head = h(
    "tr",
    h("td"),
    columns.values.map(({ id }) => h("th", { scope: "col" }, marked(columns.values, id))),
  );
  const body = rows.values.map((row) =>
    h(
      "tr",
      h("th", { scope: "row" }, marked(rows.values, row.id)),
      columns.values.map((column) => cell(row, column)),
    ),
  );
  return [
    heading("Two features crossed", {
      trail: [...trailTo(kind), [addressOf(rows.id), rows.name]],
      about: [
        ["Rows: ", linkTo(rows)],
        ["Columns: ", linkTo(columns)],
        "The expected count is that of independent features.",
      ],
      tools: h("a.button", { href: addressOf(columns.id, rows.id) }, "Swap"),
    }),
    h(
      "div.card",
      scrolling(
        "Members by their two values",
        h("table.grid", { "--columns": columns.values.length }, h("thead", head), h("tbody", body)),
      ),
    ),
    kind.features.length > 2 && section("Other columns", "", crossings(kind, rows, columns.id)),
  ];
}

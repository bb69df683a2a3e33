// The values of a feature, or the classes of a model: each has a colour, and a mark that says the same.

import { h } from "../core/dom.js";
import { more } from "../core/live.js";
import { count } from "../core/text.js";
import { linkTo } from "./terms.js";

const COLOURS = 8;
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** @typedef {{ id: string, name: string, size: number, typical: pb.Entity[] }} Part */

/** @param {number} index */
export const colour = (index) => ({ "--colour": `var(--part-${index % COLOURS})` });

/** @param {number} index */
const letter = (index) =>
  LETTERS[index % LETTERS.length] + (Math.floor(index / LETTERS.length) || "");

/** @param {number} index */
export const mark = (index) => h("span.mark", colour(index), letter(index));

/**
 * A part's mark and name.
 * @param {{ id: string, name: string }[]} parts
 * @param {string} id
 */
export function marked(parts, id) {
  const index = parts.findIndex((part) => part.id === id);
  return index >= 0 && h("span.marked", mark(index), linkTo(parts[index]));
}

/**
 * A bar that is divided by the sizes of the parts.
 * @param {Part[]} parts
 */
export function sizeBar(parts) {
  const pieces = parts.map(({ name, size }, index) =>
    h(
      "span",
      colour(index),
      { "--size": size, title: `${name}: ${count(size)}` },
      h("b", letter(index)),
    ),
  );
  const sizes = parts.map(({ size }, index) => `${letter(index)} ${count(size)}`);
  return h("div.sizes", { role: "img", "aria-label": `Sizes: ${sizes.join(", ")}` }, pieces);
}

/**
 * The bar, and under it each part's name, size and a few members.
 * @param {string} id
 * @param {Part[]} parts
 * @param {number} [room] For this many of them.
 */
export function partition(id, parts, room = 6) {
  const line = (/** @type {Part} */ part, /** @type {number} */ index) =>
    h(
      "li",
      mark(index),
      h(
        "div",
        linkTo(part),
        " ",
        h("span.number", `(${count(part.size)})`),
        h(
          "small",
          part.typical
            .slice(0, 3)
            .map(({ label }) => label)
            .join(", "),
        ),
      ),
    );
  return [sizeBar(parts), more(id, parts, room, (shown) => h("ul.legend", shown.map(line)))];
}

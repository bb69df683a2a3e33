// The small pieces that views are laid out with.

import { h, joined } from "../core/dom.js";
import { isLearning } from "../core/monitor.js";
import { percent, sentence } from "../core/text.js";

/**
 * The top of a view.
 * @param {Child} title An `h1`, or its text.
 * @param {{ trail?: [string, string][], about?: Child[], tools?: Child }} [more]
 *   `trail` is the address and the name of each view above this one.
 */
export function heading(title, { trail = [], about = [], tools } = {}) {
  const above = trail.map(([href, name]) => h("a", { href }, name));
  return h(
    "header.heading",
    above.length > 0 && h("nav.trail", { "aria-label": "Breadcrumbs" }, joined(above, " / ")),
    h(
      "div.spread",
      typeof title === "string" ? h("h1", title) : title,
      tools && h("div.row", tools),
    ),
    about.some(Boolean) && h("p.muted", joined(about, " · ")),
  );
}

/**
 * @param {Child} title
 * @param {string} about
 * @param {...Child} content
 */
export function section(title, about, ...content) {
  return h("section.section", h("header", h("h2", title), about && h("p.muted", about)), content);
}

/**
 * Says why there is nothing to show.
 * @param {string} reason
 */
export function nothing(reason) {
  const waiting =
    isLearning() && h("span.waiting", "Learning is under way, and this page will follow.");
  return h("p.empty", sentence(reason), waiting);
}

/** @param {string} text */
export const remark = (text) => text && h("p.remark", sentence(text));

/**
 * A probability as a figure and a bar.
 * @param {number} share
 */
export function meter(share) {
  return h("span.meter", h("b", percent(share)), h("span.track", h("span", { "--share": share })));
}

/**
 * A large figure with its name.
 * @param {string} figure
 * @param {string} name
 * @param {string} [about]
 */
export function stat(figure, name, about) {
  return h("div.stat", h("dt", name), h("dd", figure, about && h("small", about)));
}

/**
 * A table that scrolls sideways where it must. A header that starts with `#` is over numbers.
 * @param {string} label
 * @param {string[]} headers
 * @param {Child[][]} rows
 */
export function table(label, headers, rows) {
  const align = (/** @type {number} */ column) => ({
    class: headers[column].startsWith("#") && "number",
  });
  const head = headers.map((text, column) =>
    h("th", { scope: "col" }, align(column), text.replace(/^#/, "")),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      cells.map((cell, column) => h("td", align(column), cell)),
    ),
  );
  return scrolling(label, h("table.list", h("thead", h("tr", head)), h("tbody", body)));
}

/**
 * @param {string} label
 * @param {Child} content
 */
export function scrolling(label, content) {
  return h("div.scrolling", { tabindex: 0, role: "group", "aria-label": label }, content);
}

/**
 * Links of which one is the current view.
 * @param {string} label
 * @param {[href: string, name: Child, current: boolean][]} choices
 */
export function tabs(label, choices) {
  const links = choices.map(([href, name, current]) =>
    h("a", { href, "aria-current": current && "page" }, name),
  );
  return h("nav.tabs", { "aria-label": label }, links);
}

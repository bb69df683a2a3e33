// A learner's code length, result by result.

import { h, svg } from "../core/dom.js";
import { counted, duration, rounded } from "../core/text.js";

/** More dots than this would merge into a smear. */
const DOTS = 40;

/**
 * Results are spaced evenly, as a daemon may sleep for days between two of them. A ring marks the
 * first result on new facts, where the length may rightly rise.
 * @param {pb.CodeLength[]} history
 * @param {string} unit
 * @param {number} [baseline] The length with nothing learnt.
 */
export function curve(history, unit, baseline = 0) {
  const lengths = history.map(({ length }) => length);
  const [first, last] = [history[0], history[history.length - 1]];
  const [low, high] = [Math.min(...lengths, baseline || Infinity), Math.max(...lengths, baseline)];
  const x = (/** @type {number} */ index) => (100 * (index + 1)) / history.length;
  const y = (/** @type {number} */ length) =>
    high > low ? 6 + (80 * (high - length)) / (high - low) : 50;
  // The baseline is that of the latest facts, and so is no start for a curve that began on others.
  const renewed = first.revision !== last.revision;
  const start = renewed ? 0 : baseline;
  const points = [
    `0,${y(start || first.length)}`,
    ...lengths.map((length, index) => `${x(index)},${y(length)}`),
  ].join(" ");

  const level = (/** @type {number} */ length) => [
    svg("line.rule", { x1: 0, x2: "100%", y1: `${y(length)}%`, y2: `${y(length)}%` }),
    svg("text", { x: -8, y: `${y(length)}%`, dy: 4, "text-anchor": "end" }, rounded(length)),
  ];
  const dots = history.map(({ length, revision, seconds }, index) => {
    const fresh = index > 0 && revision !== history[index - 1].revision;
    const about = svg(
      "title",
      `${rounded(length)} ${unit} after ${duration(seconds)}, at revision ${revision}`,
    );
    const place = {
      cx: `${x(index)}%`,
      cy: `${y(length)}%`,
      r: fresh ? 4 : 3,
      class: fresh && "fresh",
    };
    return (history.length <= DOTS || index === history.length - 1) && svg("circle", place, about);
  });
  const plot = svg(
    "svg.plot",
    {
      role: "img",
      "aria-label": `From ${rounded(first.length)} to ${rounded(last.length)} ${unit}`,
    },
    [...new Set([high, (high + low) / 2, low])].map(level),
    baseline > 0 &&
      svg(
        "text",
        { x: "100%", y: `${y(baseline)}%`, dy: -6, "text-anchor": "end" },
        "with no kinds or features",
      ),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      svg("polygon", { points: `0,100 ${points} 100,100` }),
      svg("polyline", { points }),
    ),
    dots,
  );

  return h(
    "div.curve",
    plot,
    h(
      "small.spread",
      h("span", start ? "nothing learnt" : duration(first.seconds)),
      h("span", counted(history.length, "result"), renewed && " · ○ new facts"),
      h("span", last.seconds < 0.05 ? "at the start" : `after ${duration(last.seconds)}`),
    ),
  );
}

// Regions of a view that follow the daemon, without pulling anything from under the user's hands.

import { button, h, put } from "./dom.js";
import { daemon } from "./monitor.js";
import { Gone, messageOf } from "./service.js";
import { count, sentence } from "./text.js";

/** The most of the time that a region spends on loading. */
const LOADING_SHARE = 0.25;
const FOCUSABLE = "a[href], button, input, select, summary, [tabindex]";

/** @type {WeakMap<Element, () => void>} */
const refreshers = new WeakMap();
/** @type {Set<Promise<void>>} */
const loading = new Set();
/** @type {Map<string, number>} What the user has unfolded in this view, which outlasts redrawing. */
const unfolded = new Map();

/**
 * A region that shows what `load` gives, and loads it again whenever `news` changes.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(loaded: T) => Child} draw
 * @param {() => string} [news]
 */
export function live(load, draw, news = () => daemon.news) {
  const region = h("div.live", { "aria-busy": "true" });
  /** @type {string | undefined} */
  let seen;
  let [restsUntil, shown] = [0, ""];

  async function update() {
    const latest = news();
    try {
      const loaded = await load();
      if (isHeld(region)) return;
      const json = JSON.stringify(loaded, (name, value) => (/revision$/i.test(name) ? 0 : value));
      if (json !== shown) redraw(region, draw(loaded));
      [seen, shown] = [latest, json];
    } catch (error) {
      // What was last heard is worth more than an error, and the banner tells the rest.
      if (error instanceof Gone && shown) return;
      put(region, h("p.empty", sentence(messageOf(error))));
      [seen, shown] = [error instanceof Gone ? undefined : latest, ""];
    }
  }
  function refresh() {
    const start = performance.now();
    if (start < restsUntil || seen === news() || isHeld(region)) return;
    restsUntil = Infinity;
    const done = update().finally(() => {
      // Under a stream of writes there is always news, and an open tab must not keep the daemon busy.
      restsUntil = start + (performance.now() - start) / LOADING_SHARE;
      region.removeAttribute("aria-busy");
      loading.delete(done);
    });
    loading.add(done);
  }
  refreshers.set(region, refresh);
  refresh();
  return region;
}

/**
 * A region stays as it is while it holds typed text, or anything marked `data-hold`.
 * @param {Element} region
 */
function isHeld(region) {
  const typed = [...region.querySelectorAll("input")].some(
    (input) => input.value !== input.defaultValue,
  );
  return typed || region.querySelector("[data-hold]") !== null;
}

/**
 * Replaces what an element holds, and keeps the keyboard's place in it.
 * @param {Element} element
 * @param {Child} content
 */
export function redraw(element, content) {
  const stops = () => /** @type {HTMLElement[]} */ ([...element.querySelectorAll(FOCUSABLE)]);
  const place = stops().findIndex((stop) => stop === document.activeElement);
  put(element, content);
  if (place >= 0)
    stops()
      .slice(0, place + 1)
      .at(-1)
      ?.focus({ preventScroll: true });
}

export function refreshRegions() {
  if (daemon.link !== "up") return;
  document.querySelectorAll(".live").forEach((region) => refreshers.get(region)?.());
}

/** Waits until every region has been drawn, those inside others too. */
export async function drawn() {
  while (loading.size) await Promise.all(loading);
}

export function clearViewState() {
  unfolded.clear();
}

/**
 * The first few of a list, and a button for more.
 * @template T
 * @param {string} key Tells this list from the others of its view.
 * @param {T[]} items
 * @param {number} first
 * @param {(items: T[]) => Child} draw
 */
export function more(key, items, first, draw) {
  const list = h("div.more");
  const content = () => {
    const wanted = unfolded.get(key) ?? first;
    // A button would take the room of a single item.
    const shown = items.length === wanted + 1 ? items.length : wanted;
    const step = items.length <= 6 * shown ? items.length - shown : 3 * shown;
    const unfold = () => {
      unfolded.set(key, shown + step);
      redraw(list, content());
    };
    const label =
      step < items.length - shown
        ? `${count(step)} more of ${count(items.length - shown)}`
        : `${count(step)} more`;
    return [
      draw(items.slice(0, shown)),
      step > 0 && button(`Show ${label}`, unfold, { class: "link" }),
    ];
  };
  put(list, content());
  return list;
}

/**
 * Details that the user can unfold.
 * @param {string} key
 * @param {Child} summary
 * @param {...Child} content
 */
export function fold(key, summary, ...content) {
  const details = h(
    "details",
    { open: Boolean(unfolded.get(key)) },
    h("summary", summary),
    content,
  );
  details.addEventListener("toggle", () => unfolded.set(key, Number(details.open)));
  return details;
}

// What surrounds every view: the sections, the search box, and how the daemon is doing.

import { button, h, put } from "../core/dom.js";
import { daemon, isLearning, onPoll } from "../core/monitor.js";
import { isReport } from "../core/report.js";
import { address, entityAddress } from "../core/routes.js";
import { sentence } from "../core/text.js";
import { notices } from "./notices.js";
import { suggesting } from "./suggest.js";

const SECTIONS = ["", "features", "complete", "missing", "suspect", "models", "experiments"];

const links = new Map(
  SECTIONS.filter((section) => !isReport || section !== "complete").map((section) => [
    section,
    h("a", { href: address(section) }, sentence(section || "overview")),
  ]),
);

/** @param {string} current */
export function markSection(current) {
  links.forEach((link, section) =>
    link.setAttribute("aria-current", section === current ? "page" : "false"),
  );
}

/** @param {HTMLElement} main */
export function shell(main) {
  const [state, banner] = [h("span.state"), h("div.banner", { role: "alert" })];
  onPoll(() => {
    const [name, warning] = condition();
    state.dataset.state = name;
    state.textContent = sentence(name);
    if (banner.textContent !== warning) put(banner, warning);
  });
  const icon = document.querySelector("link[rel=icon]")?.getAttribute("href") ?? "";
  const bar = h(
    "div.bar",
    button("Skip to the content", () => main.focus(), { class: "skip" }),
    h("a.brand", { href: address("") }, h("img", { src: icon, alt: "" }), "facetry"),
    h("nav", { "aria-label": "Sections" }, [...links.values()]),
    search(),
    state,
  );
  return [h("header.top", bar, banner), main, notices];
}

/** A word for the daemon's state, and a warning if it needs one. */
function condition() {
  if (isReport) return ["report", ""];
  if (daemon.link === "locked") return ["locked", ""];
  if (daemon.link === "gone") {
    return [
      "offline",
      `${sentence(daemon.trouble).replace(/\.?$/, ".")} What you see may be out of date. This page keeps trying ${location.host}.`,
    ];
  }
  const { learners = [], writeFailure = "" } = daemon.status ?? {};
  const failed = learners.find(({ failure }) => failure);
  if (failed)
    return [
      "failing",
      `The ${failed.name} learner failed, and will be tried again: ${failed.failure}`,
    ];
  return [
    isLearning() ? "learning" : "settled",
    writeFailure && `The last write was refused: ${writeFailure}`,
  ];
}

function search() {
  const input = h("input", {
    type: "search",
    placeholder: "Find an entity",
    "aria-label": "Find an entity",
    "aria-keyshortcuts": "/",
  });
  addEventListener("keydown", (event) => {
    if (
      event.key !== "/" ||
      event.target instanceof HTMLInputElement ||
      event.ctrlKey ||
      event.metaKey
    )
      return;
    event.preventDefault();
    input.focus();
  });
  const pick = (/** @type {pb.TermMatch} */ { term }) => {
    input.value = "";
    location.hash = entityAddress(term);
  };
  return h("div.search", { role: "search" }, suggesting(input, { pick, insist: true }));
}

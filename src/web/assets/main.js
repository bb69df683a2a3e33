// Starts the page, and shows the view that the address names.

import { h } from "./core/dom.js";
import { clearViewState, drawn, refreshRegions } from "./core/live.js";
import { daemon, onPoll, startPolling } from "./core/monitor.js";
import { currentRoute } from "./core/routes.js";
import { cancelQuestions } from "./core/service.js";
import { markSection, shell } from "./parts/shell.js";
import { tokenForm } from "./parts/token.js";
import { completeView } from "./views/complete.js";
import { entityView } from "./views/entity.js";
import { experimentsView } from "./views/experiments.js";
import { featuresView } from "./views/features.js";
import { modelsView } from "./views/models.js";
import { overviewView } from "./views/overview.js";
import { missingView, suspectView } from "./views/review.js";

/** @type {Map<string, (route: Route) => Child>} */
const VIEWS = new Map(
  Object.entries({
    "": overviewView,
    features: featuresView,
    entity: entityView,
    complete: completeView,
    missing: missingView,
    suspect: suspectView,
    models: modelsView,
    experiments: experimentsView,
  }),
);

const main = h("main", { tabindex: -1 });
let locked = false;

async function show() {
  cancelQuestions();
  clearViewState();
  const route = currentRoute();
  const view = locked ? tokenForm : VIEWS.get(route.section);
  const content = h("div.view", view ? view(route) : h("h1", "There is no such page"));
  const scrolled = history.state?.scrolled ?? 0;
  main.replaceChildren(content);
  markSection(route.section);

  await drawn();
  if (!content.isConnected) return;
  document.title = `${content.querySelector("h1")?.textContent ?? "Error"} · facetry`;
  const target = content.querySelector("[data-target]");
  if (target && !scrolled) target.scrollIntoView({ block: "center" });
  else if (scrolled) scrollTo(0, scrolled);
}

document.body.append(...shell(main));
await startPolling();
locked = daemon.link === "locked";
show();

onPoll(() => {
  if (locked === (daemon.link === "locked")) return refreshRegions();
  locked = !locked;
  show();
});
addEventListener("hashchange", () => {
  main.focus({ preventScroll: true });
  show();
  scrollTo(0, 0);
});
// The browser cannot restore the position by itself, as views are empty until their answers come.
history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ scrolled: scrollY }, ""));

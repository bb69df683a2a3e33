// The lists of missing and of suspect facts.

import { button, h, put } from "../core/dom.js";
import { live } from "../core/live.js";
import { isReport } from "../core/report.js";
import { address } from "../core/routes.js";
import { ask } from "../core/service.js";
import { factList } from "../parts/evidence.js";
import { heading } from "../parts/layout.js";
import { suggesting } from "../parts/suggest.js";

const FACTS = 20;

/** @param {Route} route */
export function missingView(route) {
  return review(
    route,
    "ListMissing",
    "Missing facts",
    "The likeliest facts that are not stored, each with the chance that it is true. Accepting one stores it.",
  );
}

/** @param {Route} route */
export function suspectView(route) {
  return review(
    route,
    "ListSuspect",
    "Suspect facts",
    "Stored facts that the rest of the KB argues against, each with the chance that it is true. Rejecting one retracts it.",
  );
}

/**
 * @param {Route} route
 * @param {"ListMissing" | "ListSuspect"} rpc
 * @param {string} title
 * @param {string} about
 */
function review({ section, query }, rpc, title, about) {
  const predicate = query.get("predicate") ?? "";
  const list = h("div");
  const look = () =>
    put(
      list,
      live(
        () => ask(rpc, { predicate, top: FACTS }),
        (found) => factList(found, rpc === "ListSuspect"),
      ),
    );
  look();

  const input = h("input", {
    placeholder: "Only one predicate",
    "aria-label": "Only one predicate",
  });
  const pick = (/** @type {pb.TermMatch} */ { term }) =>
    (location.hash = address(section, { predicate: term }));
  const filter = predicate
    ? h(
        "a.button",
        { href: address(section), title: "List every predicate again" },
        `Only ${predicate} ✕`,
      )
    : suggesting(input, { pick, predicates: true, insist: true });
  return [
    heading(title, { about: [about], tools: !isReport && [filter, button("Look again", look)] }),
    list,
  ];
}

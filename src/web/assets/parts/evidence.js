// Facts and candidates with their probabilities and reasons, and the user's verdicts on them.

import { button, h, joined } from "../core/dom.js";
import { fold, redraw } from "../core/live.js";
import { write } from "../core/monitor.js";
import { isReport } from "../core/report.js";
import { call } from "../core/service.js";
import { counted, sentence } from "../core/text.js";
import { meter, nothing } from "./layout.js";
import { attempt } from "./notices.js";
import { argumentsOf, entityLink, spelled } from "./terms.js";

/**
 * One line of a ranking.
 * @param {string} key
 * @param {Child} claim
 * @param {{ probability: number, reasons: pb.Reason[] }} evidence
 * @param {Child} [tools]
 */
export function ranked(key, claim, { probability, reasons }, tools) {
  return h(
    "li",
    meter(probability),
    h("div.claim", h("div.claimed", claim), reasonsFor(key, reasons)),
    tools,
  );
}

/**
 * The weightiest reason, with the others folded away.
 * @param {string} key
 * @param {pb.Reason[]} reasons
 */
export function reasonsFor(key, [first, ...others]) {
  const reason = (/** @type {pb.Reason} */ { signal, text, weight }) =>
    h("p.reason", h("span.tag", joined([signal, weight < 0 && "against"], ", ")), h("span", text));
  return [
    first && reason(first),
    others.length > 0 &&
      fold(`reasons for ${key}`, counted(others.length, "more reason"), others.map(reason)),
  ];
}

/**
 * Missing or suspect facts.
 * @param {{ facts: pb.ScoredFact[], note: string }} list
 * @param {boolean} stored
 */
export function factList({ facts, note }, stored) {
  if (!facts.length) return nothing(note || "None were found.");
  const rows = facts.map((scored) => {
    const { fact, shown } = scored;
    if (!fact || !shown) return null;
    const claim = spelled(shown.predicate, argumentsOf(fact, shown).map(entityLink));
    return ranked(JSON.stringify(fact), claim, scored, !isReport && verdicts(fact, stored));
  });
  return [h("ol.card.ranking", rows), note && h("p.muted", `${sentence(note)}.`)];
}

/**
 * Accept and Reject. After either, the list holds still, so that the next click meets the row that
 * it was aimed at, and so that the verdict can be taken back.
 * @param {pb.Fact} fact
 * @param {boolean} stored
 */
function verdicts(fact, stored) {
  const place = h("div.verdicts");
  let busy = false;
  /**
   * A second click while the first is under way would forget which sources had the fact.
   * @param {() => Promise<Child>} action Gives what to show next.
   */
  async function once(action) {
    if (busy) return;
    busy = place.toggleAttribute("data-hold", true);
    await attempt(async () => redraw(place, await action()));
    busy = false;
  }
  /** @param {boolean} accepted */
  async function decide(accepted) {
    const sources = stored && !accepted ? await retract(fact) : [];
    await write("Answer", { fact, verdict: accepted ? "VERDICT_TRUE" : "VERDICT_FALSE" });
    const undo = async () => {
      await write("Answer", { fact, verdict: "VERDICT_FORGET" });
      if (accepted && !stored) await retract(fact);
      for (const source of sources) await write("Ingest", { facts: [fact], source });
      return choices;
    };
    const [yes, no] = stored ? ["Kept", "Removed"] : ["Added", "Rejected"];
    return [
      h("strong", { role: "status" }, accepted ? `✓ ${yes}` : `✕ ${no}`),
      button("Undo", () => once(undo), { class: "link" }),
    ];
  }
  /** @type {HTMLElement[]} */
  const choices = [
    button("Accept", () => once(() => decide(true)), {
      title: stored ? "It is true: keep it, and stop listing it" : "It is true: store it",
    }),
    button("Reject", () => once(() => decide(false)), {
      title: stored ? "It is false: retract it" : "It is false: never offer it again",
    }),
  ];
  place.append(...choices);
  return place;
}

/**
 * Retracts a fact from every source, and tells which had it.
 * @param {pb.Fact} fact
 */
async function retract(fact) {
  const had = [];
  for (const { name } of (await call("GetStatus", { top: 1 })).sources) {
    const { removed } = await write("Retract", { facts: [fact], source: name });
    if (Number(removed)) had.push(name);
  }
  return had;
}

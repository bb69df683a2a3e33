// Finds the view for an address under `features`.

import { live } from "../core/live.js";
import { available } from "../core/report.js";
import { ask } from "../core/service.js";
import { crossed } from "./cross.js";
import { featurePage } from "./feature.js";
import { gallery, kindPage } from "./kinds.js";

/** @param {Route} route */
export function featuresView({ ids: [id, crossedWith] }) {
  if (!id) return live(() => ask("ListFeatures", {}), gallery);
  return live(
    () => load(id, crossedWith),
    ({ kind, detail }) => {
      const feature = (detail.kind ?? kind).features.find((each) => each.id === detail.id);
      if (!feature) return kindPage({ ...(detail.kind ?? kind), features: kind.features });
      const other = kind.features.find((each) => each.id === crossedWith);
      return other
        ? crossed(kind, feature, other, detail.grid)
        : featurePage(kind, feature, detail.tables, id);
    },
  );
}

/**
 * The kind that a concept is in, with all its features in brief, and the concept in detail. A value
 * is shown among the others of its feature.
 * @param {string} id
 * @param {string} [crossedWith]
 */
async function load(id, crossedWith = "") {
  for (const kind of (await ask("ListFeatures", {})).kinds) {
    const feature = kind.features.find((each) =>
      [each, ...each.values].some((concept) => concept.id === id),
    );
    if (!feature && kind.id !== id) continue;
    const request = { id: feature?.id ?? id, crossedWith };
    // What a report has no room for in detail, it still has in brief.
    const brief = { id: request.id, kind, tables: [], grid: [] };
    return {
      kind,
      detail:
        crossedWith || available("GetHints", request) ? await ask("GetHints", request) : brief,
    };
  }
  throw new Error(`There is no ${id}, or no longer.`);
}

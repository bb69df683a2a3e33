// What the views of models share: a model's place in the archive of its kind.

import { available } from "../core/report.js";
import { address, addressOf } from "../core/routes.js";
import { ask } from "../core/service.js";
import { rounded } from "../core/text.js";
import { tabs } from "./layout.js";
import { idTag } from "./terms.js";

/**
 * A report holds only the whole list.
 * @param {string} id A kind or a model, or empty for all.
 */
export async function listModels(id) {
  const all = await ask("ListModels", available("ListModels", { id }) ? { id } : {});
  return { ...all, models: all.models.filter((model) => ["", model.id, model.kind].includes(id)) };
}

/** @param {pb.Model} model */
export function standing({ nitsBehind }) {
  return nitsBehind > 0 ? `${rounded(Number(nitsBehind.toFixed(1)))} nits behind` : "the shortest";
}

/**
 * @param {pb.Model} model
 * @returns {[string, string][]}
 */
export function trailTo({ kind, kindName }) {
  return [
    [address("models"), "Models"],
    [address(`models/${kind}`), kindName],
  ];
}

/**
 * Links to a model's comparisons with the others.
 * @param {pb.Model} model
 * @param {pb.Model[]} archive
 * @param {string} [current]
 */
export function rivalsOf(model, archive, current) {
  const rivals = archive.filter(
    ({ id }) => id !== model.id && available("CompareModels", { first: model.id, second: id }),
  );
  return tabs(
    "Compare with",
    rivals.map(({ id, name }) => [addressOf(model.id, id), [idTag(id), name], id === current]),
  );
}

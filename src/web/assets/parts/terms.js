// Terms, facts and discoveries as links.

import { h, joined } from "../core/dom.js";
import { available } from "../core/report.js";
import { addressOf, entityAddress } from "../core/routes.js";

/**
 * Plain text in a report that leaves the entity out.
 * @param {pb.Entity} entity
 */
export function entityLink({ term, label }) {
  const title = term !== label && term;
  return available("ListFacts", { term })
    ? h("a.term", { href: entityAddress(term), title }, label)
    : h("span.term", { title }, label);
}

/** @param {pb.Entity[]} entities */
export function chips(entities) {
  return (
    entities.length > 0 &&
    h(
      "ul.chips",
      entities.map((entity) => h("li", entityLink(entity))),
    )
  );
}

/**
 * @param {pb.Entity[]} entities
 * @param {number} of How many there are in all.
 */
export function listed(entities, of) {
  return [joined(entities.map(entityLink), ", "), of > entities.length && ",\u00a0…"];
}

/** @param {{ id: string, name: string }} discovery */
export const linkTo = ({ id, name }) => h("a.name", { href: addressOf(id) }, name || id);

/** @param {string} id */
export const idTag = (id) => h("span.id", id);

/**
 * @param {pb.Fact} fact
 * @param {pb.Fact} shown The same with labels.
 */
export function argumentsOf(fact, shown) {
  return fact.args.map((term, index) => ({ term, label: shown.args[index] }));
}

/**
 * `brother(Jennifer, James)`.
 * @param {string} predicate
 * @param {Child[]} args
 */
export function spelled(predicate, args) {
  return h("span.fact", h("span.predicate", predicate), "(", joined(args, ", "), ")");
}

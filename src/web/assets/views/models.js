// Each kind's archive of models, and one model on its own.

import { h } from "../core/dom.js";
import { live, more } from "../core/live.js";
import { available } from "../core/report.js";
import { addressOf } from "../core/routes.js";
import { count, counted } from "../core/text.js";
import { listModels, rivalsOf, standing, trailTo } from "../parts/archive.js";
import { partCards } from "../parts/hints.js";
import { heading, nothing, section, table } from "../parts/layout.js";
import { nameOf } from "../parts/naming.js";
import { sizeBar } from "../parts/partition.js";
import { idTag, linkTo } from "../parts/terms.js";
import { comparison } from "./compare.js";

/** @param {Route} route */
export function modelsView({ ids: [id = "", second] }) {
  if (second) return comparison(id, second);
  if (!id.startsWith("m")) return live(() => listModels(id), archives);
  return live(
    async () => {
      const [model] = (await listModels(id.split(".")[0])).models;
      if (!model) throw new Error(`There is no ${id}, or no longer.`);
      return { model, archive: (await listModels(model.kind)).models };
    },
    ({ model, archive }) => modelPage(model, archive, id),
  );
}

/** @param {pb.ListModelsResponse} list */
function archives({ models, note }) {
  const kinds = [...new Set(models.map(({ kind }) => kind))].map((id) =>
    models.filter(({ kind }) => kind === id),
  );
  const about =
    "A model sorts the members of a kind into classes. For each kind, these are the shortest models that differ from each other.";
  return [
    heading("Models", { about: [about] }),
    kinds.length
      ? more("kinds", kinds, 8, (shown) => h("div.view", shown.map(archive)))
      : nothing(note || "There are no models yet."),
  ];
}

/** @param {pb.Model[]} models */
function archive(models) {
  const [best] = models;
  const row = (/** @type {pb.Model} */ model) => {
    const compared =
      model !== best && available("CompareModels", { first: best.id, second: model.id });
    return h(
      "li",
      h(
        "div",
        linkTo(model),
        h(
          "small",
          idTag(model.id),
          `${counted(model.classes.length, "class", "classes")} · ${standing(model)}`,
        ),
      ),
      sizeBar(model.classes),
      compared
        ? h(
            "a.button",
            {
              href: addressOf(best.id, model.id),
              "aria-label": `Compare ${model.id} with ${best.id}`,
            },
            "Compare",
          )
        : h("span"),
    );
  };
  return h(
    "section.section",
    h(
      "header",
      h("h2", linkTo({ id: best.kind, name: best.kindName })),
      h(
        "p.muted",
        idTag(best.kind),
        `${counted(best.size, "member")} · ${counted(best.attributes, "attribute")}`,
      ),
    ),
    h(
      "div.card",
      more(best.kind, models, 5, (shown) => h("ul.archive", shown.map(row))),
    ),
  );
}

/**
 * @param {pb.Model} model
 * @param {pb.Model[]} archive
 * @param {string} target The id of the model, or of the class to draw the eye to.
 */
function modelPage(model, archive, target) {
  const { classes } = model;
  const about = [
    [
      idTag(model.id),
      `Sorts ${counted(model.size, "member")} into ${counted(classes.length, "class", "classes")}`,
    ],
    `${count(model.nits)} nits, ${standing(model)}`,
    model.objects < model.size && `learnt from a sample of ${count(model.objects)}`,
  ];
  const statements = (/** @type {pb.ModelClass} */ { id, statements }) => {
    const rows = statements.map(({ attribute, inClass, inKind }) => [attribute, inClass, inKind]);
    return (
      rows.length > 0 && table(`Attributes of ${id}`, ["Attribute", "#Here", "#Overall"], rows)
    );
  };
  return [
    heading(nameOf("h1", model), { trail: trailTo(model), about }),

    partCards(classes, target, statements),
    model.space.length > 0 &&
      section(
        "Model space",
        "How it treats attributes otherwise than by default.",
        h(
          "ul.row",
          model.space.map((change) => h("li.tag.long", change)),
        ),
      ),
    archive.length > 1 && section("Compare it with another model", "", rivalsOf(model, archive)),
  ];
}

// Takes files that are dropped on the page or chosen, and hands them to the daemon to parse.

import { button, h, put } from "../core/dom.js";
import { write } from "../core/monitor.js";
import { messageOf } from "../core/service.js";
import { counted } from "../core/text.js";
import { tell } from "./notices.js";

const MIB = 1 << 20;
/** What the daemon unpacks, and what fits its limit on a request once it is in base 64. */
const [FILE_BYTES, SENT_BYTES] = [64 * MIB, 12 * MIB - 4096];
const FORMATS = [
  "triples",
  "tuples",
  "table",
  "jsonl",
  "kif",
  "prolog",
  "datalog",
  "ntriples",
  "nquads",
  "turtle",
  "trig",
  "n3",
  "rdfxml",
  "jsonld",
];

/**
 * @param {HTMLElement} area Where a dropped file is taken.
 */
export function uploader(area) {
  const outcomes = h("ul.outcomes", { "aria-live": "polite" });
  const format = h(
    "select",
    h("option", { value: "" }, "Work it out"),
    FORMATS.map((name) => h("option", name)),
  );
  const skipBad = h("input", { type: "checkbox" });
  const chooser = h("input", { type: "file", multiple: true, hidden: true });

  /** @param {File[]} files */
  async function send(files) {
    put(outcomes);
    for (const file of files) {
      const outcome = h("li", `Reading ${file.name}…`);
      outcomes.append(outcome);
      try {
        const request = {
          name: file.name,
          data: await packed(file),
          format: format.value,
          skipBad: skipBad.checked,
        };
        const read = await write("IngestFile", request);
        put(outcome, summary(file.name, read));
        // The first facts fill the page, and push the summary out of sight.
        tell(
          `Added ${counted(read.added, "fact")} from ${file.name}. The foot of the page says how it was read.`,
        );
      } catch (error) {
        const again = button("Try again with the settings above", () => send([file]), {
          class: "link",
        });
        put(outcome, h("p.problem", "Nothing was added. ", messageOf(error)), again);
        outcome.scrollIntoView({ block: "center" });
      }
    }
  }
  chooser.addEventListener("change", () => {
    send([...(chooser.files ?? [])]);
    chooser.value = "";
  });
  area.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    area.classList.add("dropping");
  });
  area.addEventListener("dragleave", () => area.classList.remove("dropping"));
  area.addEventListener("drop", (event) => {
    event.preventDefault();
    area.classList.remove("dropping");
    send([...(event.dataTransfer?.files ?? [])]);
  });

  return h(
    "section.dropzone",
    h("h2", "Drop a file of facts here"),
    h("p.muted", "CSV, TSV, RDF, KIF, Prolog or JSON Lines, gzipped or not."),
    h(
      "div.row",
      button("Choose files", () => chooser.click(), { class: "primary" }),
      chooser,
      h("label", "Format ", format),
      h("label", skipBad, " Skip bad rows"),
    ),
    outcomes,
  );
}

/**
 * A file's bytes, gzipped and in base 64.
 * @param {File} file
 */
async function packed(file) {
  const tooLarge = new Error(
    `${file.name} is too large for this page; \`facetry ingest\` takes files of any size.`,
  );
  if (file.size > FILE_BYTES) throw tooLarge;
  const isGzip = (await file.slice(0, 1).text()) === "\x1f";
  const bytes = isGzip
    ? file
    : await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  if (bytes.size > SENT_BYTES) throw tooLarge;
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(bytes);
  });
  return String(reader.result).split(",")[1];
}

/**
 * @param {string} name
 * @param {pb.IngestFileResponse} response
 */
function summary(name, { facts, added, format, rules, derived, refused, refusals, notes }) {
  const skipped = [
    counted(rules, "rule"),
    counted(derived, "derived fact"),
    counted(refused, "bad row"),
  ].filter((text) => !text.startsWith("0"));
  return [
    h(
      "p",
      h("strong", `${name}: ${counted(added, "new fact")}`),
      ` of ${counted(facts, "fact")} read as ${format}.`,
      skipped.length > 0 && ` Skipped ${skipped.join(", ")}.`,
    ),
    [...notes, ...refusals].map((text) => h("p.muted", text)),
  ];
}

// Naming and pinning in place.

import { button, form, h, put } from "../core/dom.js";
import { write } from "../core/monitor.js";
import { isReport } from "../core/report.js";
import { attempt } from "./notices.js";

/**
 * A discovery's name as a heading, with a button that turns it into a text box.
 * @param {"h1" | "h2" | "h3"} tag
 * @param {{ id: string, name: string, named: boolean }} discovery
 */
export function nameOf(tag, { id, name, named }) {
  const rename = button(named ? "Rename" : "Name", edit, {
    "aria-label": `${named ? "Rename" : "Name"} ${id}`,
  });
  const shown = [h(tag, name || id), !isReport && rename];
  const place = h("div.naming", shown);

  function close() {
    put(place, shown);
    rename.focus();
  }
  function edit() {
    const input = h("input", {
      value: named ? name : "",
      placeholder: named ? "Empty for the automatic name" : name,
      "aria-label": `Name of ${id}`,
    });
    const save = () =>
      attempt(async () => {
        await write("Name", { id, name: input.value.trim() });
        close();
      });
    const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && close();
    put(
      place,
      form(
        "row",
        save,
        { "data-hold": true, onkeydown },
        input,
        h("button.primary", "Save"),
        button("Cancel", close),
      ),
    );
    input.focus();
    input.select();
  }
  return place;
}

/** @param {{ id: string, pinned: boolean }} concept */
export function pinButton({ id, pinned }) {
  if (isReport) return null;
  const toggle = () =>
    attempt(async () => {
      await write("Pin", { id, undo: pinned });
      return pinned
        ? `${id} may change again.`
        : `${id} keeps its members from now on. New entities still join it.`;
    });
  return button(pinned ? "Unpin" : "Pin", toggle, {
    title: "What is pinned keeps its members when facts change",
  });
}

/** @param {{ pinned: boolean }} concept */
export const pinnedTag = ({ pinned }) => pinned && h("span.tag", "Pinned");

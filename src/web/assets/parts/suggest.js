// A text box that suggests terms as one types: a combobox, in the words of WAI-ARIA.

import { h, put } from "../core/dom.js";
import { call } from "../core/service.js";
import { counted } from "../core/text.js";

const SUGGESTIONS = 8;
let boxes = 0;

/**
 * @param {HTMLInputElement} input
 * @param {object} options
 * @param {(match: pb.TermMatch) => void} options.pick
 * @param {boolean} [options.predicates] Suggests predicates, and not arguments.
 * @param {boolean} [options.insist] Enter takes the best suggestion, since other text is of no use.
 */
export function suggesting(input, { pick, predicates = false, insist = false }) {
  const id = `suggestions-${++boxes}`;
  const list = h("ul.suggestions", {
    id,
    role: "listbox",
    "aria-label": "Suggestions",
    hidden: true,
  });
  /** @type {pb.TermMatch[]} */
  let matches = [];
  let [active, search, searched] = [-1, new AbortController(), Promise.resolve()];

  /** @param {number} index */
  function highlight(index) {
    active = index;
    [...list.children].forEach((option, at) =>
      option.setAttribute("aria-selected", String(at === index)),
    );
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `${id}-${index}`);
  }
  /** @param {pb.TermMatch[] | null} found */
  function show(found) {
    matches = found ?? [];
    const options = matches.map((match, index) =>
      h(
        "li",
        { id: `${id}-${index}`, role: "option", onclick: () => choose(match) },
        describe(match),
      ),
    );
    put(
      list,
      options,
      found?.length === 0 &&
        h("li.muted", { role: "option", "aria-disabled": "true" }, "Nothing matches"),
    );
    list.hidden = !found;
    input.setAttribute("aria-expanded", String(!list.hidden));
    highlight(insist && matches.length ? 0 : -1);
  }
  function close() {
    search.abort();
    show(null);
  }
  /** @param {pb.TermMatch} match */
  function choose(match) {
    close();
    input.value = match.label;
    pick(match);
  }
  function suggest() {
    search.abort();
    search = new AbortController();
    // A failure needs no word here: the banner tells of a daemon that has gone.
    searched = call(
      "SearchTerms",
      { text: input.value, top: SUGGESTIONS, predicates },
      search.signal,
    ).then(
      ({ matches }) => show(matches),
      () => {},
    );
  }

  input.addEventListener("input", () => (input.value.trim() ? suggest() : close()));
  input.addEventListener("blur", close);
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      if (list.hidden) suggest();
      else if (matches.length)
        highlight((Math.max(active, -step) + step + matches.length) % matches.length);
    } else if (
      event.key === "Enter" &&
      !event.isComposing &&
      (active >= 0 || (insist && input.value.trim()))
    ) {
      event.preventDefault();
      // A fast typist means the suggestions for what they have typed, not for what is on show.
      await searched;
      if (active >= 0) choose(matches[active]);
    } else if (event.key === "Escape" || event.key === "Enter") {
      close();
    }
  });
  // Or else the box would lose the focus, and close the list before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());

  const attributes = {
    role: "combobox",
    "aria-autocomplete": "list",
    "aria-controls": id,
    "aria-expanded": "false",
    autocomplete: "off",
    spellcheck: "false",
  };
  Object.entries(attributes).forEach(([name, value]) => input.setAttribute(name, value));
  return h("div.combo", input, list);
}

/** @param {pb.TermMatch} match */
function describe({ label, kindName, arity, facts }) {
  const about = [counted(facts, "fact"), arity ? counted(arity, "argument") : kindName];
  return [h("span", label), h("small", about.filter(Boolean).join(" · "))];
}

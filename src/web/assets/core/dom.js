// Builds elements. Strings only ever become text nodes or attribute values, never markup.

/**
 * Attributes by name, `onclick` and the like as listeners, and `--name` as style properties.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes
 */

/**
 * @template {string} Spec
 * @typedef {Spec extends `${infer Tag}.${string}` ? Tag : Spec} TagOf
 */

/**
 * An HTML element.
 * @template {string} Spec
 * @param {Spec} spec A tag and its classes, as in `p.note.small`.
 * @param {...(Attributes | Child)} parts
 * @returns {HTMLElementTagNameMap[TagOf<Spec> & keyof HTMLElementTagNameMap]}
 */
export function h(spec, ...parts) {
  const [tag, ...classes] = spec.split(".");
  return /** @type {any} */ (fill(document.createElement(tag), classes, parts));
}

/**
 * An SVG element.
 * @param {string} spec
 * @param {...(Attributes | Child)} parts
 */
export function svg(spec, ...parts) {
  const [tag, ...classes] = spec.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {string[]} classes
 * @param {(Attributes | Child)[]} parts
 */
function fill(element, classes, parts) {
  if (classes.length) element.classList.add(...classes);
  for (const part of parts) {
    if (!part || typeof part !== "object" || part instanceof Node || Array.isArray(part)) {
      nodes(part).forEach((node) => element.append(node));
      continue;
    }
    for (const [name, value] of Object.entries(part)) {
      if (value === undefined || value === false) continue;
      if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
      else if (name.startsWith("--")) element.style.setProperty(name, String(value));
      else element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  return element;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (typeof child === "number") return [String(child)];
  return child ? [child] : [];
}

/**
 * Replaces all that an element holds.
 * @param {Element} element
 * @param {...Child} children
 */
export function put(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/**
 * @param {Child[]} children
 * @param {string} separator
 * @returns {Child[]}
 */
export function joined(children, separator) {
  return children.filter(Boolean).map((child, index) => [index > 0 && separator, child]);
}

/**
 * A form that stays on the page when it is submitted.
 * @param {string} classes
 * @param {() => unknown} submit
 * @param {...(Attributes | Child)} parts
 */
export function form(classes, submit, ...parts) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { class: classes, autocomplete: "off", onsubmit }, ...parts);
}

/**
 * @param {Child} label
 * @param {() => unknown} onclick
 * @param {Attributes} [attributes]
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick }, attributes, label);
}

// Tells the user what became of something that they did.

import { button, h, put } from "../core/dom.js";
import { messageOf } from "../core/service.js";
import { sentence } from "../core/text.js";

const SHOWN_MS = 6000;

export const notices = h("div.notices", { role: "status" });

/** @param {string} text */
export function tell(text) {
  const notice = h("p.notice", sentence(text));
  put(notices, notice);
  setTimeout(() => notice.remove(), SHOWN_MS);
}

/**
 * Does something that may be refused. Its sentence is shown for a while, and a refusal until it is
 * dismissed.
 * @param {() => Promise<string | void>} action
 */
export async function attempt(action) {
  try {
    const text = await action();
    if (text) tell(text);
    else put(notices);
  } catch (error) {
    const dismiss = button("Dismiss", () => put(notices), { class: "link" });
    put(
      notices,
      h(
        "p.notice.refused",
        h("span", h("strong", "That failed. "), sentence(messageOf(error))),
        dismiss,
      ),
    );
  }
}

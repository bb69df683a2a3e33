// Asks for the token of a daemon that needs one.

import { form, h, put } from "../core/dom.js";
import { daemon, poll } from "../core/monitor.js";
import { useToken } from "../core/service.js";
import { sentence } from "../core/text.js";

export function tokenForm() {
  // Only these characters can stand in a header, and so in a token.
  const input = h("input", {
    type: "password",
    required: true,
    pattern: " *[!-~]+ *",
    "aria-label": "Token",
  });
  const verdict = h("p.problem", { role: "alert" });
  const submit = async () => {
    useToken(input.value.trim());
    await poll();
    put(verdict, sentence(daemon.trouble));
  };
  return h(
    "section.card.welcome",
    h("h1", "This daemon needs a token"),
    h(
      "p.muted",
      "Give the one that it was started with, or its read-only one. It is kept until this tab is closed.",
    ),
    form("row", submit, input, h("button.primary", "Unlock")),
    verdict,
  );
}

// The answers that `discover --report` has put in the file, which stand in for the daemon.

/** @type {[Rpc, object, unknown][] | null} */
const recorded = JSON.parse(document.getElementById("answers")?.textContent ?? "null");

export const isReport = recorded !== null;

/**
 * Only its texts tell what a request is about: a report has one length for each list.
 * @param {Rpc} rpc
 * @param {object} request
 */
function key(rpc, request) {
  const texts = Object.entries(request).filter(
    ([, value]) => typeof value === "string" && !/^$|^[A-Z_]+_UNSPECIFIED$/.test(value),
  );
  return JSON.stringify([rpc, texts.sort()]);
}

const answers = new Map(recorded?.map(([rpc, request, answer]) => [key(rpc, request), answer]));

/**
 * Whether a question can be answered, as a daemon can any.
 * @template {Rpc} R
 * @param {R} rpc
 * @param {Asked<R>} request
 */
export function available(rpc, request) {
  return !isReport || answers.has(key(rpc, request));
}

/**
 * @param {Rpc} rpc
 * @param {object} request
 */
export function recordedAnswer(rpc, request) {
  if (rpc === "SearchTerms") return search(request);
  const answer = answers.get(key(rpc, request));
  if (answer) return answer;
  throw new Error(
    "This is not in the report. Run `facetry serve` on the same files to explore all of it.",
  );
}

/** @param {Asked<"SearchTerms">} request */
function search({ text = "", top }) {
  const sought = text.trim().toLowerCase();
  const matches = (recorded ?? [])
    .flatMap(([rpc, , answer]) =>
      rpc === "Describe" ? [/** @type {pb.DescribeResponse} */ (answer)] : [],
    )
    .flatMap(({ entity, facts, kindName }) =>
      entity ? [{ ...entity, facts, kindName, arity: 0 }] : [],
    )
    .filter(({ label, term }) => `${label}\n${term}`.toLowerCase().includes(sought))
    .sort((a, b) => a.label.length - b.label.length);
  return { matches: matches.slice(0, top) };
}

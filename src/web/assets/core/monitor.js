// Keeps asking the daemon for its status, which is how the page learns of news and of its absence.

import { isReport } from "./report.js";
import { Locked, call, forgetAnswers, messageOf } from "./service.js";

const BUSY_MS = 400;
const IDLE_MS = 1000;
/** A daemon that is frozen, or cut off, never refuses the connection. */
const PATIENCE_MS = 10_000;

export const daemon = {
  /** @type {"up" | "gone" | "locked"} */
  link: "up",
  /** Why the link is not up. */
  trouble: "",
  /** @type {pb.GetStatusResponse | undefined} The last that was heard, with one predicate. */
  status: undefined,
  /** Changes whenever an answer may have. */
  news: "",
};

/** @type {(() => unknown)[]} */
const listeners = [];
let [polls, timer] = [0, 0];

/** @param {() => unknown} listener */
export const onPoll = (listener) => listeners.push(listener);

export const isLearning = () => daemon.status?.learners.some(({ settled }) => !settled) ?? false;

/** Asks now, and not at the next turn. */
export async function poll() {
  clearTimeout(timer);
  const turn = ++polls;
  const heard = await call("GetStatus", { top: 1 }, AbortSignal.timeout(PATIENCE_MS)).then(
    (status) => ({ link: "up", status, news: newsIn(status) }),
    (error) => ({
      link: error instanceof Locked ? "locked" : "gone",
      trouble: messageOf(error),
      news: "",
    }),
  );
  if (turn !== polls) return;
  if (heard.link === "up" && heard.news !== daemon.news) forgetAnswers();
  Object.assign(daemon, heard);
  listeners.forEach((listener) => listener());
  if (!isReport && !document.hidden && daemon.link !== "locked") {
    timer = setTimeout(poll, isLearning() ? BUSY_MS : IDLE_MS);
  }
}

export function startPolling() {
  document.addEventListener("visibilitychange", poll);
  return poll();
}

/** @param {pb.GetStatusResponse} status */
function newsIn({ revision, learners }) {
  const results = learners.map((each) => [each.revision, each.settled, each.history.at(-1)]);
  return JSON.stringify([revision, results]);
}

/**
 * Makes a call that writes, and lets the page follow at once.
 * @template {Rpc} R
 * @param {R} rpc
 * @param {Asked<R>} request
 */
export function write(rpc, request) {
  // After the caller has had the answer, so that it can let go of what it held still.
  return call(rpc, request).finally(() => setTimeout(poll));
}

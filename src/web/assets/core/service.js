// Calls the daemon's service in its JSON form.

import { isReport, recordedAnswer } from "./report.js";

const TOKEN = "facetry-token";
const UNAUTHORIZED = 401;
const UNAVAILABLE = [502, 503, 504];

/** The daemon cannot be reached, or is stopping. */
export class Gone extends Error {}
/** The daemon wants a token, or another one. */
export class Locked extends Error {}

let questions = new AbortController();
/** @type {Map<string, any>} */
let answers = new Map();

/**
 * Keeps a token for as long as this tab is open.
 * @param {string} token
 */
export const useToken = (token) => sessionStorage.setItem(TOKEN, token);

/**
 * The whole body of a successful call.
 * @param {Rpc} rpc
 * @param {object} request
 * @param {AbortSignal} [signal]
 */
async function post(rpc, request, signal) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = {
    "content-type": "application/json",
    ...(token && { authorization: `Bearer ${token}` }),
  };
  let response, body;
  try {
    response = await fetch(`json/${rpc}`, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
      signal,
    });
    body = await response.text();
  } catch (cause) {
    throw new Gone("The daemon is not answering.", { cause });
  }
  if (response.ok) return body;
  const isJson = response.headers.get("content-type") === "application/json";
  const message = isJson ? JSON.parse(body).message : body;
  if (response.status === UNAUTHORIZED) throw new Locked(message);
  throw UNAVAILABLE.includes(response.status) ? new Gone(message) : new Error(message);
}

/**
 * Makes one call. The pages of a stream are merged as protobuf merges messages, by joining lists.
 * @template {Rpc} R
 * @param {R} rpc
 * @param {Asked<R>} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answered<R>>}
 */
export async function call(rpc, request, signal) {
  if (isReport) return /** @type {Answered<R>} */ (recordedAnswer(rpc, request));
  const lines = (await post(rpc, request, signal)).trimEnd().split("\n");
  return lines
    .map((line) => JSON.parse(line))
    .reduce((whole, page) => {
      if (page.error) throw new Error(page.error.message);
      for (const [name, value] of Object.entries(page)) {
        whole[name] = Array.isArray(value) ? (whole[name] ?? []).concat(value) : value;
      }
      return whole;
    }, {});
}

/**
 * A call that only reads. Its answer is kept until the daemon has news, and it is called off when
 * the user leaves the view.
 * @template {Rpc} R
 * @param {R} rpc
 * @param {Asked<R>} request
 * @returns {Promise<Answered<R>>}
 */
export async function ask(rpc, request) {
  const [kept, key] = [answers, JSON.stringify([rpc, request])];
  if (!kept.has(key)) kept.set(key, await call(rpc, request, questions.signal));
  return kept.get(key);
}

export function forgetAnswers() {
  answers = new Map();
}

export function cancelQuestions() {
  questions.abort();
  questions = new AbortController();
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

// Calls the HTTP API. Every failure becomes an Error whose message is for the user.
import { askForToken, authorization } from "./token.js";

export const NO_ANSWER = "The server does not answer.";

/** The server will not show this to the token. */
export class Withheld extends Error {}

// Longer than the server's own deadlines, whose messages name the cause.
const TIMEOUT_MILLIS = 45_000;

/**
 * A reviver for JSON.parse. It keeps the text of a number that JavaScript would change, such as a long id or 7.50.
 * An older browser cannot do that, so there a number that has lost digits is marked.
 * @type {(name: string, value: Json, context?: {source: string}) => Json}
 */
function exact(_, value, context) {
  if (!JSON.rawJSON && typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return `≈${value}`;
  const changed = typeof value === "number" && context && String(value) !== context.source;
  return changed && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

/** @type {(json: string) => Json} */
export const parse = (json) => JSON.parse(json, exact);

/**
 * @param {string} url
 * @param {AbortSignal} signal
 * @param {RequestInit} options
 * @param {(response: Response) => Promise<string>} read reads the body of a successful response
 */
async function receive(url, signal, options = {}, read = (response) => response.text()) {
  try {
    const response = await fetch(url, {
      ...options,
      headers: { ...authorization, ...options.headers },
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MILLIS)]),
    });
    return { response, body: await (response.ok ? read(response) : response.text()) };
  } catch (cause) {
    throw new Error(NO_ANSWER, { cause });
  }
}

/** @type {<T>(received: {response: Response, body: string}, signal: AbortSignal) => T} */
function answerOf({ response, body }, signal) {
  signal.throwIfAborted();
  if (response.status === 401) askForToken();
  // A proxy in front of the server answers with pages of its own.
  const answer = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(body, exact) : null;
  if (response.status === 403 && answer?.error) throw new Withheld(answer.error);
  if (!response.ok || !answer) throw new Error(answer?.error ?? `The request failed with status ${response.status}.`);
  return answer;
}

/** @type {<Path extends keyof Answers>(path: Path, parameters: string[][], signal: AbortSignal) => Promise<Answers[Path]>} */
export async function ask(path, parameters, signal) {
  return answerOf(await receive(`v1/${path}?${new URLSearchParams(parameters)}`, signal), signal);
}

/** Sends a request to a request view. @type {(view: string, request: Json, signal: AbortSignal) => Promise<Answer>} */
export async function send(view, request, signal) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
  return answerOf(await receive(`v1/requests/${encodeURIComponent(view)}`, signal, options), signal);
}

/**
 * Returns the start of an answer in JSON Lines, and hangs up on the rest.
 * @type {(path: string, parameters: string[][], most: number, signal: AbortSignal) => Promise<Cells[]>}
 */
export async function firstLines(path, parameters, most, signal) {
  const asArray = async (/** @type {Response} */ response) => {
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let start = "";
    while (reader && start.split("\n").length <= most) {
      const { done, value } = await reader.read();
      if (done) break;
      start += value;
    }
    await reader?.cancel();
    return `[${start.split("\n").slice(0, -1).slice(0, most)}]`;
  };
  return answerOf(await receive(`v1/${path}?${new URLSearchParams(parameters)}`, signal, {}, asArray), signal);
}

export const messageOf = (/** @type {unknown} */ failure) =>
  failure instanceof Error ? failure.message : `${failure}`;

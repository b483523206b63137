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

/** @type {(url: string, signal: AbortSignal) => Promise<[Response, string]>} */
async function receive(url, signal) {
  try {
    const response = await fetch(url, {
      headers: authorization,
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MILLIS)]),
    });
    return [response, await response.text()];
  } catch (cause) {
    throw new Error(NO_ANSWER, { cause });
  }
}

/** @type {<Path extends keyof Answers>(path: Path, parameters: string[][], signal: AbortSignal) => Promise<Answers[Path]>} */
export async function ask(path, parameters, signal) {
  const [response, body] = await receive(`v1/${path}?${new URLSearchParams(parameters)}`, signal);
  signal.throwIfAborted();
  if (response.status === 401) askForToken();
  // A proxy in front of the server answers with pages of its own.
  const answer = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(body, exact) : null;
  if (response.status === 403 && answer?.error) throw new Withheld(answer.error);
  if (!response.ok || !answer) throw new Error(answer?.error ?? `The request failed with status ${response.status}.`);
  return answer;
}

export const messageOf = (/** @type {unknown} */ failure) =>
  failure instanceof Error ? failure.message : `${failure}`;

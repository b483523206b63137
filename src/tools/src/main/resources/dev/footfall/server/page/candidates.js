// Makes the rows of a request from the keys of a stored view that the request view joins.
import { keyParameters } from "./address.js";
import { ask, firstLines } from "./api.js";
import { keyText } from "./text.js";

const MOST = 500;

/** Returns the joined views whose every key column comes from one column of the request. */
export function sourcesOf(/** @type {RequestView} */ view) {
  const usable = view.inputs.filter((input) => !input.keyed && input.key.every(({ from }) => from.length === 1));
  return usable.filter((input, i) => usable.findIndex(({ name }) => name === input.name) === i);
}

/**
 * Returns the start of the source's key that the context gives. The last key column is always left to vary.
 * @type {(source: RequestInput, context: Cells) => string[]}
 */
export function prefixOf(source, context) {
  const leading = source.key.slice(0, -1).map(({ from }) => from[0]);
  const end = leading.findIndex((name) => !Object.hasOwn(context, name));
  return (end < 0 ? leading : leading.slice(0, end)).map((name) => keyText(context[name]));
}

/**
 * Reads the first rows under a prefix, and returns the rest of each one's key under the request's names.
 * @type {(source: RequestInput, prefix: string[], signal: AbortSignal) => Promise<Candidates>}
 */
export async function readCandidates(source, prefix, signal) {
  const view = ["view", source.name];
  const { profiles, next } = prefix.length
    ? await ask("rows/", [...keyParameters(prefix), view, ["status", "true"], ["limit", `${MOST}`]], signal)
    : { profiles: await firstLines("export", [view], MOST + 1, signal), next: null };
  const varying = source.key.slice(prefix.length);
  return {
    rows: profiles
      .slice(0, MOST)
      .map((row) => Object.fromEntries(varying.map(({ name, from }) => [from[0], row[name]]))),
    more: next !== null || profiles.length > MOST,
  };
}

// Turns values into text. Nothing is rounded, and two different values never look the same.
const INVISIBLE = /(?! )[\p{C}\p{Z}]/gu;
const AMBIGUOUS = /^$|^NULL$|^[ "]| $| {2}/;

/** @param {string} character */
const escaped = (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** @param {Json} value */
export function text(value) {
  if (value === null) return "NULL";
  if (typeof value === "string" && !AMBIGUOUS.test(value) && value.search(INVISIBLE) < 0) return value;
  return JSON.stringify(value).replace(INVISIBLE, escaped);
}

/** Returns a key column's value in the form that the server reads. */
export const keyText = (/** @type {Json} */ value) => (typeof value === "string" ? value : JSON.stringify(value));

/** Removes the spaces and invisible characters that come with text that is copied from elsewhere. */
export const tidied = (/** @type {string} */ typed) => typed.replace(/\p{C}/gu, "").trim();

/** @type {(columns: string[], values: Json[]) => string} */
export const keyLabel = (columns, values) => values.map((value, i) => `${columns[i] ?? "?"} ${text(value)}`).join(", ");

export const count = (/** @type {number | null | undefined} */ number) => number?.toLocaleString("en") ?? "–";

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Formats an instant in UTC. */
export const clock = (/** @type {string} */ instant) => instant.replace("T", " ").replace("Z", "");

/** @param {number} millis */
export function duration(millis) {
  const seconds = Math.max(0, Math.round(millis / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 120 * 60) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

/** Says why a value is incomplete, given its entry in meta:complete_from. */
export function incompleteness(/** @type {string} */ completeFrom) {
  if (completeFrom === "filling") return "The job is still filling it from the stored events.";
  if (completeFrom === "never") return "Its oldest events are not stored.";
  return `It lacks some events until ${clock(completeFrom)} UTC.`;
}

/** @param {Definition} definition */
export function sqlText({ sql, clauses = [] }) {
  return [sql, ...clauses].filter(Boolean).join("\n");
}

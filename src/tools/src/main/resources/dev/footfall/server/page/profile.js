// Shows the rows that the address names, and follows them as they change.
import { href, keyParameters, lookUp } from "./address.js";
import { ask } from "./api.js";
import { catalogue, chosenView, MODEL_HASH, noViewReason } from "./catalogue.js";
import { byId, having, link, make, update } from "./elements.js";
import { Feed } from "./feed.js";
import { pipelineNote } from "./pipelines.js";
import { clock, counted, incompleteness, keyLabel, keyText, text, tidied } from "./text.js";

const ROWS_PER_PAGE = 50;
const WITHOUT_VALUE = ["unreadable", "filling", "not_computed"];

/**
 * The key as the tables spell it, once that is known. It differs from the typed one if 007 is read as a number.
 * @type {string[] | undefined}
 */
export let storedKey;

export const profileFeed = new Feed(byId("profile-card"), 1000, load);

/** Empties the section before it asks, so that no failure can leave one key's values under another's address. */
export function followProfile() {
  storedKey = undefined;
  showOnly("Profile", make("p", "quiet", "Loading…"));
  profileFeed.restart();
}

/** @type {(title: string, content: Child) => void} */
function showOnly(title, content) {
  update(byId("who"), title);
  update(byId("as-of"));
  update(byId("profile"), content);
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const view = chosenView();
  const { key, after } = lookUp();
  if (!view) return showOnly("Profile", make("p", "warning", noViewReason()));
  if (!key.length) return showOnly("Profile", make("p", "quiet", `Look up a ${view.key[0]} to follow its features.`));
  update(byId("who"), keyLabel(view.key, key));
  const query = [...keyParameters(key), ["view", view.name], ["status", "true"], ["limit", `${ROWS_PER_PAGE}`]];
  try {
    show(view, key, await ask("rows/", after ? [...query, ["cursor", after]] : query, signal));
  } catch (failure) {
    if (!signal.aborted && !byId("profile").querySelector("table")) update(byId("profile"));
    throw failure;
  }
}

/** @type {(view: View, key: string[], page: Answers["rows/"]) => void} */
function show(view, key, { profiles: rows, next }) {
  const whole = key.length === view.key.length;
  const found = rows.some(isStored);
  storedKey = key.map((typed, i) => (rows.length ? keyText(rows[0][view.key[i]]) : typed));
  update(byId("as-of"), whole ? asOf(rows[0]) : "");
  const changed = update(
    byId("profile"),
    make("div", "", pipelineNote(view), found || lookUp().after ? "" : noRowNote(view, key)),
    make("div", "", whole || (!found && !lookUp().after) ? "" : paging(view, key, rows.length, next)),
    make(
      "div",
      whole ? "" : "rows",
      make("table", found ? "" : "quiet", ...rows.map((row) => rowLines(view, row, key.length))),
    ),
  );
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  for (const cell of changed.filter((element) => element.matches(".value"))) {
    cell.animate({ background: ["#0b8f8950", "transparent"] }, 1500);
  }
}

/** A stored row lacks an as-of time only if that cell is damaged. */
function isStored(/** @type {Row} */ row) {
  return row["meta:as_of"] !== null || Object.values(row["meta:status"]).includes("unreadable");
}

function asOf(/** @type {Row} */ row) {
  return row["meta:as_of"] ? `as of ${clock(row["meta:as_of"])} UTC` : "";
}

/** @type {(view: View, key: string[]) => HTMLElement} */
function noRowNote(view, key) {
  const meaning = key.length === view.key.length ? " These are the values over no events." : "";
  const tidy = key.map(tidied);
  const hint = [
    " The key has spaces or invisible characters, which count. ",
    link(href({ view: view.name, key: tidy }), "", `Look up ${tidy.map(text).join(", ")}`),
  ];
  const untidy = tidy.some((value, i) => value !== key[i]);
  return make("p", "absent warning", `${view.name} has no row for this key.${meaning}`, ...(untidy ? hint : []));
}

/** @type {(view: View, key: string[], shown: number, next: string | null) => HTMLElement} */
function paging(view, key, shown, next) {
  const { after } = lookUp();
  const rows = counted(shown, "row");
  const extent = next
    ? `${after ? "The next" : "The first"} ${rows}; more follow.`
    : `${after ? "The last" : "All"} ${rows}.`;
  return make(
    "p",
    "paging",
    make("span", "", `${extent} Fill in ${view.key[key.length]} to see fewer.`),
    after ? link(href({ view: view.name, key }), "first", "First rows") : "",
    next ? link(href({ view: view.name, key, after: next }), "next", "Next rows") : "",
  );
}

/** @type {(view: View, row: Row, given: number) => HTMLElement} */
function rowLines(view, row, given) {
  const key = view.key.map((column) => row[column]);
  const rest = keyLabel(view.key.slice(given), key.slice(given));
  const heading = having(make("th", "", make("b", "", rest), make("span", "", asOf(row))), { colspan: 3 });
  const qualifiers = Object.keys(row["meta:status"]).filter((name) => !name.startsWith(MODEL_HASH));
  const lines = qualifiers.map((qualifier) => featureLine(view, row, qualifier));
  return having(make("tbody", "", rest ? make("tr", "", heading) : "", ...lines), { "data-key": JSON.stringify(key) });
}

/** @type {(view: View, row: Row, qualifier: string) => HTMLElement} */
function featureLine(view, row, qualifier) {
  const status = row["meta:status"][qualifier];
  const completeFrom = row["meta:complete_from"]?.[qualifier];
  const tags = new Set([status, completeFrom && status !== "filling" ? "incomplete" : "present"]);
  const model = row[MODEL_HASH + qualifier];
  const name = [
    make("code", "", qualifier),
    ...[...tags]
      .filter((tag) => !["present", "null", "unknown"].includes(tag))
      .map((tag) => make("span", "tag warning", tag.replace("_", " "))),
    completeFrom ? make("small", "warning", incompleteness(completeFrom)) : "",
    model ? make("small", "quiet", `Model ${text(model)}`) : "",
  ];
  const value = WITHOUT_VALUE.includes(status) ? "–" : text(row[qualifier]);
  const of = view.key.map((column) => keyText(row[column]));
  const why = link(href({ ...lookUp(), view: view.name, explain: qualifier, of }), "why", "explain");
  const defined = view.features.some((feature) => feature.qualifier === qualifier && feature.sql);
  const cells = [
    make("td", "", ...name),
    make("td", row[qualifier] === null ? "value quiet" : "value", value),
    make("td", "", defined && catalogue.access.events ? having(why, { "aria-label": `Explain ${qualifier}` }) : ""),
  ];
  return having(make("tr", "", ...cells), { "data-feature": qualifier });
}

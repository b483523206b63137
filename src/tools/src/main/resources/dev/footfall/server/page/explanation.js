// Shows the explanation that the address names, in a dialog.
import { address, href, keyParameters, lookUp } from "./address.js";
import { ask, messageOf } from "./api.js";
import { catalogue, chosenView, noViewReason } from "./catalogue.js";
import { byId, link, make, update } from "./elements.js";
import { eventList, undeclaredParameter } from "./events.js";
import { pipelineNote } from "./pipelines.js";
import { clock, count, counted, incompleteness, keyLabel, sqlText, text } from "./text.js";

const MOST_LISTED = 1000;

let request = new AbortController();

export async function followExplanation() {
  const { explain: feature, of = [], key, limit } = address();
  const view = chosenView();
  const row = of.length ? of : key;
  request.abort();
  request = new AbortController();
  const { signal } = request;
  if (!feature) return byId("explain").close();
  byId("explained").textContent = view ? `${feature} of ${keyLabel(view.key, row)}` : feature;
  byId("explanation").replaceChildren(make("p", "quiet", "Working it out…"));
  if (!catalogue.defined) return;
  if (!byId("explain").open) byId("explain").showModal();
  try {
    if (!view) throw new Error(noViewReason());
    const query = [...rowParameters(view, row), ["feature", feature], undeclaredParameter()];
    const why = await ask("explain/", limit ? [...query, ["limit", limit]] : query, signal);
    byId("explanation").replaceChildren(
      make("pre", "", sqlText(why)),
      make("div", "doubt", pipelineNote(view)),
      ...verdict(why),
      ...(why.inner ? innerRows(why.inner) : []),
      ...why.aggregates.flatMap(part),
    );
  } catch (failure) {
    if (!signal.aborted) byId("explanation").replaceChildren(make("p", "warning", messageOf(failure)));
  }
}

/**
 * The API takes the user first, wherever it stands in the key.
 * @type {(view: View, row: string[]) => string[][]}
 */
function rowParameters(view, row) {
  if (row.length !== view.key.length) throw new Error(`The key of ${view.name} is (${view.key.join(", ")}).`);
  const user = view.user_key ? view.key.indexOf(view.user_key) : 0;
  return [["view", view.name], ...keyParameters([row[user], ...row.filter((_, i) => i !== user)])];
}

/** @param {Explanation} why */
function verdict({ stored, recomputed, as_of, has_row, complete_from }) {
  const value = has_row ? `Stored ${text(stored)}` : `No row, which means ${text(stored)}`;
  const when = `as of ${clock(as_of)}. Times are UTC.`;
  const incomplete = complete_from
    ? make("p", "warning", `The value is incomplete. ${incompleteness(complete_from)}`)
    : "";
  if (recomputed === undefined) {
    const reason =
      "Events are stored by user, and this view's key has no user. To list the events and recompute the value," +
      " run the explain command with --scan.";
    return [make("p", "", `${value}, ${when}`), incomplete, make("p", "quiet", reason)];
  }
  const differ =
    "They differ. That is expected while the job is still writing these events, for a sketch, or if the window" +
    " reaches back past the events' TTL.";
  return [
    make("p", "", `${value}, and ${text(recomputed)} from the events, ${when}`),
    text(stored) === text(recomputed) ? make("p", "", "They agree.") : make("p", "warning", differ),
    incomplete,
  ];
}

/** @param {InnerRows} inner */
function innerRows({ kind, count: total, columns, rows }) {
  const noun = kind === "rows" ? "ranked row" : "inner group";
  return [
    make("h3", "", `Over ${counted(total, noun)}`),
    extent(rows.length, total, kind === "rows" ? "newest" : "first", noun),
    make("table", "slices", line("th", columns), ...rows.map((row) => line("td", row.map(text)))),
  ];
}

/** @type {(tag: string, cells: string[]) => HTMLElement} */
function line(tag, cells) {
  return make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
}

/** @param {Aggregate} aggregate */
function part({ function: name, window, from, to, over_rows, slices, count: total = 0, events }) {
  const noun = over_rows ? "row" : "event";
  const range = [from && `from ${clock(from)}`, to && `before ${clock(to)}`].filter(Boolean).join(", ");
  const heading = make("h3", "", `${name} over ${events ? counted(total, noun) : `the ${noun}s`} ${range}`.trim());
  const lasting = over_rows ? "A row leaves it only when it changes." : "No event ever leaves it.";
  const whole = from ? `Each ${noun} leaves it by itself.` : lasting;
  const expiry = slices ? `It has ${counted(slices.count, "slice")} of ${slices.step}.` : whole;
  const described = make("p", "quiet", "The window is ", make("code", "", window), `. ${expiry}`);
  if (events) return [heading, described, extent(events.length, total, "newest", noun), eventList(events)];
  if (!slices) return [heading, described];
  return [heading, described, extent(slices.oldest.length, slices.count, "oldest", "slice"), sliceTable(slices)];
}

/** @type {(shown: number, total: number, which: string, noun: string) => Child} */
function extent(shown, total, which, noun) {
  if (shown === total) return "";
  const most = Math.min(total, MOST_LISTED);
  const more = link(
    href({ ...address(), limit: `${most}` }),
    "more",
    `List ${most === total ? "all " : ""}${count(most)}`,
  );
  const rest = shown < most ? more : "The explain command can list more.";
  return make("p", "extent", `These are the ${which} ${count(shown)} of ${counted(total, noun)}. `, rest);
}

/** @param {Slices} slices */
function sliceTable({ oldest }) {
  return make(
    "table",
    "slices",
    line("th", ["Events from", "Before", "Leave the window at"]),
    ...oldest.map(({ from, to, leaves_at }) => line("td", [from, to, leaves_at].map(clock))),
  );
}

// The dialog covers the rest of the page, so it must itself follow the pipeline's status.
setInterval(() => {
  const [doubt, view] = [byId("explanation").querySelector("div.doubt"), chosenView()];
  if (doubt instanceof HTMLElement && view) update(doubt, pipelineNote(view));
}, 1000);

byId("explain").onclose = () => {
  if (address().explain && !byId("explain").open) location.hash = href(lookUp());
};

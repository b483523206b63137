// Shows the number of users of each event type and day, as a chart and as a table of its figures.
import { ask } from "./api.js";
import { chart } from "./chart.js";
import { byId, make, update } from "./elements.js";
import { Feed } from "./feed.js";
import { count, counted, duration, text } from "./text.js";

/** @type {string[]} */
let charted = [];

export const activityFeed = new Feed(byId("activity-card"), 3000, async (signal) =>
  show(await ask("activity", [], signal)),
);

/** Returns the class that gives an event type its colour. */
export const colourOf = (/** @type {string} */ type) =>
  charted.includes(type) ? `series-${charted.indexOf(type)}` : "";

/** @param {Activity} activity */
function show(activity) {
  const { dates, types, other, zone } = activity;
  charted = types.map(({ type }) => type);
  update(byId("counted"), `Counted ${duration(Date.parse(activity.now) - Date.parse(activity.counted_at))} ago`);
  if (!types.length) {
    update(byId("activity"), make("p", "quiet", "No events are stored yet."));
    return;
  }
  const named = (/** @type {TypeUsers} */ it) => ({ ...it, label: text(it.type), colour: colourOf(it.type) });
  const bars = types.map(named).map((series) => /** @type {Series} */ (series));
  if (other) bars.push({ ...other, label: counted(other.types.length, "other type"), colour: "series-other" });
  const columns = [...bars, ...(other?.types.map(named) ?? [])];
  const notes = [
    `Days are in ${zone === "Z" ? "UTC" : zone}.`,
    other ? "A user counts once in the other types together, and each of those types follows." : "",
    columns.some(({ estimated }) => estimated.includes(true)) ? "≈ is estimated from a sixteenth of the users." : "",
  ];
  update(
    byId("activity"),
    chart(dates, bars, byId("activity").clientWidth),
    make("div", "figures", table(activity, columns)),
    make("p", "quiet", notes.filter(Boolean).join(" ")),
    activity.uncounted_types
      ? make("p", "warning", "There are too many types to count. Larger ones may be missing.")
      : "",
  );
}

/** @type {(activity: Activity, columns: Series[]) => HTMLElement} */
function table({ dates, highest_estimate }, columns) {
  /** @type {(users: number, estimated: boolean) => HTMLElement} */
  function cell(users, estimated) {
    const sign = users >= highest_estimate ? "≥" : "≈";
    return make("td", users ? "" : "quiet", `${estimated ? sign : ""}${count(users)}`);
  }
  const headings = columns.map(({ label, colour }) => make("th", colour ? `type ${colour}` : "quiet", label));
  const days = dates.map((date, i) =>
    make("tr", "", make("th", "", date), ...columns.map(({ users, estimated }) => cell(users[i], estimated[i]))),
  );
  return make("table", "", make("tr", "", make("th", "", "Day"), ...headings), ...days.reverse());
}

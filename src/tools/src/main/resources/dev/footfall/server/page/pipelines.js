// Shows each pipeline's status and figures. They are redrawn between answers, so that their ages keep counting.
import { ask } from "./api.js";
import { catalogue } from "./catalogue.js";
import { byId, make, update } from "./elements.js";
import { Feed } from "./feed.js";
import { count, counted, duration } from "./text.js";

/** @type {Pipeline[] | undefined} */
let latest;
// Ages are measured on the server's clock, which this computer's may not match.
let clockOffset = 0;

export const pipelinesFeed = new Feed(byId("pipelines-card"), 2000, async (signal) => {
  const answer = await ask("pipelines", [], signal);
  latest = answer.pipelines;
  clockOffset = Date.parse(answer.now) - Date.now();
});

/** Returns what is known now. While the server gives no answer, that includes none of its earlier figures. */
function pipelines() {
  if (!pipelinesFeed.trouble) return latest ?? [];
  return (latest ?? []).map(
    /** @returns {Pipeline} */
    ({ name, topic, current_at }) => ({ name, topic, current_at, state: "UNKNOWN", status: "unknown", cause: null }),
  );
}

/** A value's own status turns stale only after footfall.client.stale-after, so this is the earlier warning. */
export function pipelineNote(/** @type {View} */ view) {
  const doubts = pipelines()
    .filter(({ name, cause }) => cause && view.features.some((feature) => feature.pipeline === name))
    .map(({ name, status }) => `Pipeline ${name} is ${status === "stale" ? "not" : "not known to be"} up to date.`);
  return doubts.length ? make("p", "warning", `These values may lack recent events. ${doubts.join(" ")}`) : "";
}

const age = (/** @type {string} */ instant) => duration(Date.now() + clockOffset - Date.parse(instant));
const millis = (/** @type {number | null | undefined} */ value) => (value == null ? "–" : `${count(value)} ms`);

/** @type {(label: string, value: string, notes: string[], warn?: boolean) => HTMLElement} */
function figure(label, value, notes, warn) {
  const lines = notes.filter(Boolean).map((note) => make("span", "quiet", note));
  return make("div", "", make("dt", "", label), make("dd", "", make("b", warn ? "warning" : "", value), ...lines));
}

/** @param {Pipeline} it */
function status(it) {
  const word = { current: "Running", stale: it.state === "STOPPED" ? "Stopped" : "Stale", unknown: "Unknown" };
  const stored = it.current_at ? `Confirmed up to ${age(it.current_at)} ago` : "Nothing confirmed yet";
  return figure(`Pipeline ${it.name}`, word[it.status], [stored, `Topic ${it.topic}`], it.status !== "current");
}

/** @param {Pipeline} it */
function freshness({ freshness_p50_ms: median, freshness_p99_ms: p99, freshness_from: from, freshness_to: to }) {
  const frame = from && to ? `writes from ${age(from)} to ${age(to)} ago` : "";
  return figure("Freshness", millis(median), median == null ? ["not known"] : [`median; p99 ${millis(p99)}`, frame]);
}

/** @param {Pipeline} it */
function rejected({ rejected: total, rejected_by_reason, recently_rejected: recent, recently_rejected_since: since }) {
  if (total === undefined) return figure("Rejected", "–", ["not known"]);
  const reasons = Object.entries(rejected_by_reason ?? {}).map(([reason, number]) => `${count(number)} ${reason}`);
  const ever = `${count(total)} since the first start${total ? ":" : ""}`;
  return figure(
    "Rejected",
    count(recent),
    [since ? `in the last ${age(since)}` : "", ever, ...reasons],
    Boolean(recent),
  );
}

/** @param {Pipeline} it */
function card(it) {
  const accepted = ["since the first start", `and ${counted(it.duplicate ?? 0, "duplicate")}`];
  const figures = [
    status(it),
    figure("Lag", count(it.lag_records), [it.lag_records == null ? "not known" : "records not yet read"]),
    freshness(it),
    figure("Accepted", count(it.accepted), it.accepted === undefined ? ["not known"] : accepted),
    rejected(it),
  ];
  return make("div", "card", make("dl", "", ...figures), it.cause ? make("p", "cause warning", it.cause) : "");
}

setInterval(() => {
  const why = catalogue.access.views === "*" ? "has run here yet" : "writes a view that this token reads";
  const none = latest?.length === 0 ? make("p", "card quiet", `No pipeline ${why}.`) : "";
  update(byId("pipelines"), ...pipelines().map(card), none);
}, 250);

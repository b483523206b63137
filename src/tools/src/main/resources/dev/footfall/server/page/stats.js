// Draws the distribution of each feature of the chosen view beside its baseline's, and says whether it has drifted.
import { ask } from "./api.js";
import { chosenView } from "./catalogue.js";
import { draw } from "./chart.js";
import { byId, having, make, update } from "./elements.js";
import { Feed } from "./feed.js";
import { clock, count, counted, duration, text } from "./text.js";

const [WIDTH, HEIGHT] = [260, 56];
const MOST_LABELS = 7;
const MEASURED = new Map([
  ["size", "size"],
  ["age", "age"],
  ["time_of_day", "time since midnight"],
]);

// Statistics are approximate, so the numbers that ask() keeps as text become plain numbers again.
export const statsFeed = new Feed(byId("stats-card"), 5000, async (signal) => {
  const view = chosenView()?.name;
  if (view) show(JSON.parse(JSON.stringify(await ask("stats", [["view", view]], signal))));
  else showOnly("");
});

const percent = (/** @type {number} */ share) =>
  share.toLocaleString("en", { style: "percent", maximumSignificantDigits: share < 0.1 ? 2 : 3 });

/** @param {Answers["stats"]} answer */
function show({ now, interval_ms, views: [view] }) {
  if (!view) {
    const reason = interval_ms
      ? "The server has not sampled this view yet."
      : "This server takes no samples, because footfall.stats.interval is 0.";
    showOnly(reason);
    return;
  }
  const age = duration(Date.parse(now) - Date.parse(view.sampled_at));
  update(byId("sampled"), `${counted(view.rows, "row")} of ${view.view}, sampled ${age} ago`);
  const drifted = view.features.filter(({ drift }) => drift.status === "drifted");
  const others = view.features.filter((feature) => !drifted.includes(feature));
  update(
    byId("stats"),
    legend(view.baseline),
    ...view.notes.map((note) => make("p", "warning", note)),
    make("div", "features", ...[...drifted, ...others].map((feature) => panel(feature, Boolean(view.baseline)))),
  );
}

/** @param {string} message */
function showOnly(message) {
  update(byId("sampled"));
  update(byId("stats"), make("p", "quiet", message));
}

/** @param {ViewStats["baseline"]} baseline */
function legend(baseline) {
  const source = baseline?.file ?? `${clock(baseline?.sampled_at ?? "").slice(0, 16)} UTC`;
  return make(
    "p",
    "legend",
    make("span", "type series-3", "Now"),
    baseline
      ? make("span", "type series-other", `Baseline: ${counted(baseline.rows, "row")} of ${text(source)}`)
      : make("span", "quiet", "There is no baseline yet. It is this time yesterday, unless you save a training set."),
  );
}

/** @type {(feature: FeatureStats, hasBaseline: boolean) => HTMLElement} */
function panel(feature, hasBaseline) {
  const { status, psi, reason } = feature.drift;
  const drifted = status === "drifted";
  const measured = MEASURED.get(feature.scale);
  const frequent = feature.frequent.map(({ value, share }) => `${text(value)} (${percent(share)})`);
  const content = make(
    "article",
    drifted ? "drifted" : "",
    make("code", "", feature.feature),
    psi === null ? "" : make("span", `tag ${drifted ? "warning" : "quiet"}`, `${status}, PSI ${psi.toFixed(2)}`),
    ...(feature.bins.length ? histogram(feature) : []),
    feature.now ? figures(feature, measured ?? "") : "",
    frequent.length ? make("small", "quiet", `Most frequent: ${frequent.slice(0, 3).join(", ")}`) : "",
    feature.scale === "category" && !frequent.length && feature.bins.length > 1
      ? make("small", "quiet", "The values may be personal, so they are grouped by their hash.")
      : "",
    feature.unreadable ? make("small", "warning", `Damaged in ${counted(feature.unreadable, "row")}.`) : "",
    reason && (hasBaseline || status !== "no_baseline") ? make("small", drifted ? "warning" : "quiet", reason) : "",
  );
  return having(content, { "data-stats": feature.feature });
}

/** @type {(feature: FeatureStats) => Element[]} */
function histogram({ bins, scale }) {
  const most = Math.max(...bins.flatMap((bin) => [bin.share, bin.baseline_share ?? 0]));
  const slot = WIDTH / bins.length;
  const titles = bins.map(({ label, share, baseline_share }) =>
    [`${label}: ${percent(share)}`, ...(baseline_share === null ? [] : [`baseline ${percent(baseline_share)}`])].join(
      ", ",
    ),
  );
  const groups = bins.map(({ share, baseline_share }, i) => {
    const shares = baseline_share === null ? [share] : [share, baseline_share];
    const width = (slot * 0.84) / shares.length;
    const bars = shares.map((each, j) => {
      const height = each && Math.max(1, (HEIGHT * each) / most);
      const x = (i + 0.08) * slot + j * width;
      return draw("rect", { x, y: HEIGHT - height, width, height, class: j ? "series-other" : "series-3" });
    });
    const target = draw("rect", { x: i * slot, y: 0, width: slot, height: HEIGHT });
    return draw("g", {}, draw("title", {}, titles[i]), target, ...bars);
  });
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" };
  const labels = bins.map(({ label }) => having(make("span", "", label), { title: label }));
  return [
    draw("svg", { ...frame, role: "img", "aria-label": titles.join("; ") }, ...groups),
    make("div", `bins quiet ${scale !== "category" && bins.length > MOST_LABELS ? "alternate" : ""}`, ...labels),
  ];
}

/** @type {(feature: FeatureStats, measured: string) => HTMLElement} */
function figures({ now, baseline, scale }, measured) {
  const levels = scale === "category" || scale === "presence" ? [] : ["0.05", "0.5", "0.95", "0.99"];
  const isTime = scale === "age" || scale === "time_of_day";
  /** @param {number | undefined} value */
  function figure(value) {
    if (value === undefined) return count(value);
    if (isTime) return `${value < 0 ? "-" : ""}${duration(Math.abs(value) * 1000)}`;
    return value.toLocaleString("en", { maximumSignificantDigits: 4, notation: value < 1e6 ? "standard" : "compact" });
  }
  /** @type {(name: string, outline: Outline | null) => Child} */
  function row(name, outline) {
    if (!outline) return "";
    const cells = [percent(outline.null_share), ...levels.map((level) => figure(outline.quantiles[level]))];
    return make("tr", "", make("th", "", name), ...cells.map((cell) => make("td", "", cell)));
  }
  const headings = [measured, "NULL", ...levels.map((level) => (level === "0.5" ? "Median" : percent(Number(level))))];
  const header = make("tr", "", ...headings.map((heading) => make("th", "", heading)));
  return make("div", "figures", make("table", "", header, row("Now", now), row("Baseline", baseline)));
}

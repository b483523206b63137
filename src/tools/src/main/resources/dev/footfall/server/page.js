// The script of the web page. It polls the HTTP API and displays the responses.
// Data from the server is always inserted as text nodes, never as markup, so an event cannot inject HTML.
const SVG = "http://www.w3.org/2000/svg";
const HASH = "meta:hash:";
const UNDECLARED = "meta:undeclared";
const SHOWN_APART = new Set(["user_id", "event_type", "event_time", "event_id"]);

/** @type {<Id extends string>(id: Id) => ElementOf<Id>} */
const byId = (id) => /** @type {ElementOf<typeof id>} */ (document.getElementById(id));
/** @type {Map<Function, string>} */
const problems = new Map();
/** @type {View[]} */
let views = [];
/** @type {string[]} */
let types = [];
/** @type {{subject: string, values: Map<string, FeatureLine>, headings: Map<string, HTMLElement>, events: string}} */
let shown = { subject: "", values: new Map(), headings: new Map(), events: "" };

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
function draw(tag, attributes, ...children) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

// A reviver for JSON.parse. It keeps an integer above 2^53, such as an id, as a string so that no digit is lost.
/** @type {(name: string, value: Json, context?: {source: string}) => Json} */
function exact(_, value, context) {
  const rounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return rounded && context ? context.source : value;
}

/** @type {<Path extends keyof Answers>(path: Path, parameters?: Record<string, string> | string[][]) => Promise<Answers[Path][]>} */
async function ask(path, parameters = {}) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
  const response = await fetch(`v1/${path}?${new URLSearchParams(parameters)}`, { headers });
  byId("sign-in").hidden = response.status !== 401;
  const lines = (await response.text()).split("\n").filter(Boolean);
  const objects = lines.map((line) => JSON.parse(line, exact));
  if (!response.ok) throw new Error(objects[0]?.error ?? response.statusText);
  return objects;
}

/** @param {unknown} failure */
function cause(failure) {
  if (failure instanceof TypeError) return "The server does not answer.";
  return failure instanceof Error ? failure.message : String(failure);
}

/** @param {() => Promise<void>} task */
async function attempt(task) {
  try {
    await task();
    problems.delete(task);
  } catch (failure) {
    problems.set(task, cause(failure));
  }
  byId("problem").hidden = problems.size === 0;
  byId("problem").textContent = [...new Set(problems.values())].join(" ");
}

/** @type {(task: () => Promise<void>, millis: number) => Promise<void>} */
async function repeat(task, millis) {
  if (!document.hidden) await attempt(task);
  setTimeout(repeat, problems.has(task) || document.hidden ? 2000 : millis, task, millis);
}

const clock = (/** @type {string} */ instant) => instant.slice(0, 19).replace("T", " ");
const count = (/** @type {number | undefined} */ number) => number?.toLocaleString("en") ?? "–";
const undeclared = () => String(byId("undeclared").checked);
const series = (/** @type {string} */ type) => `series-${types.indexOf(type)}`;

/** @param {Json} value */
function text(value) {
  if (typeof value === "number" && !Number.isInteger(value)) {
    return String(Math.abs(value) < 100 ? Number(value.toPrecision(4)) : Number(value.toFixed(2)));
  }
  if (value === null) return "NULL";
  if (value === "") return '""';
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** @type {(label: string, value: string, note: string, warn?: boolean) => HTMLElement} */
function figure(label, value, note, warn) {
  const shownValue = make("b", warn ? "warning" : "", value);
  return make("div", "", make("dt", "", label), make("dd", "", shownValue, make("span", "quiet", note)));
}

async function showPipelines() {
  const [{ pipelines }] = await ask("pipelines");
  const millis = (/** @type {number | undefined} */ value) => (value == null ? "–" : `${count(value)} ms`);
  byId("pipelines").replaceChildren(
    ...pipelines.map((it) => {
      const reasons = Object.entries(it.rejected_by_reason ?? {}).map(([why, n]) => `${count(n)} ${why}`);
      const state = it.state[0] + it.state.slice(1).toLowerCase();
      return make(
        "dl",
        "card",
        figure(`Pipeline ${it.name}`, state, `Topic ${it.topic}`, it.state !== "RUNNING"),
        figure("Lag", count(it.lag_records), "records not yet read"),
        figure("Freshness", millis(it.freshness_p50_ms), `median; p99 ${millis(it.freshness_p99_ms)}`),
        figure("Accepted", count(it.accepted), `and ${count(it.duplicate)} duplicates`),
        figure("Rejected", count(it.rejected), reasons.join(", "), Boolean(it.rejected)),
      );
    }),
  );
}

async function showCatalogue() {
  if (!views.length) showViews(await ask("features", { brief: "true" }));
  showViews(await ask("features"));
}

/** @param {Answers["features"][]} answer */
function showViews(answer) {
  [{ views }] = answer;
  const wanted = subject().view || "user_profile";
  byId("view").replaceChildren(...views.map((it) => new Option(it.name, it.name, false, it.name === wanted)));
  byId("catalogue").replaceChildren(
    ...views.flatMap((view) =>
      view.features
        .filter((feature) => !feature.qualifier.startsWith(HASH))
        .map((feature) => {
          const name = make(
            "code",
            "",
            make("span", "quiet", views.length > 1 ? `${view.name} ` : ""),
            feature.qualifier,
          );
          const cells = [name, feature.type, feature.pipeline, make("code", "quiet", feature.sql ?? "")];
          return make("tr", "", ...cells.map((cell) => make("td", "", cell)));
        }),
    ),
  );
}

async function showActivity() {
  const [activity] = await ask("activity");
  types = activity.types.map((it) => it.type);
  byId("legend").replaceChildren(
    ...activity.types.map((it) => make("span", `type ${series(it.type)}`, it.type, it.exact ? "" : " (estimated)")),
    activity.more_types ? make("span", "quiet", " and other types, not shown") : "",
  );
  byId("chart").replaceChildren(types.length ? chart(activity) : make("p", "quiet", "No events are stored yet."));
}

/** @param {Activity} activity */
function chart({ dates, types: all }) {
  const [width, height, left, top, bottom] = [660, 190, 48, 8, 168];
  const most = Math.max(4, ...all.flatMap((it) => it.users));
  const magnitude = 10 ** Math.floor(Math.log10(most / 4));
  const step = Math.ceil(most / 4 / magnitude) * magnitude;
  const y = (/** @type {number} */ users) => bottom - ((bottom - top) * users) / (4 * step);
  const day = (width - left) / dates.length;
  const bar = (day * 0.8) / all.length;
  const grid = [0, 1, 2, 3, 4].flatMap((i) => [
    draw("line", { x1: left, x2: width, y1: y(i * step), y2: y(i * step) }),
    draw(
      "text",
      { x: left - 6, y: y(i * step) + 4, "text-anchor": "end" },
      (i * step).toLocaleString("en", { notation: "compact" }),
    ),
  ]);
  const days = dates.flatMap((date, i) => [
    draw("text", { x: left + (i + 0.5) * day, y: height - 6, "text-anchor": "middle" }, date.slice(5)),
    ...all.map(({ type, users }, j) => {
      const box = { x: left + (i + 0.1) * day + j * bar, y: y(users[i]), width: bar - 1, height: bottom - y(users[i]) };
      return draw(
        "rect",
        { ...box, rx: 1.5, class: series(type) },
        draw("title", {}, `${date}, ${type}: ${count(users[i])}`),
      );
    }),
  ]);
  return draw(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Users by day" },
    ...grid,
    ...days,
  );
}

/** @param {UserEvent} event */
function eventItem(event) {
  const fields = Object.entries(event)
    .filter(([name, value]) => value !== null && !SHOWN_APART.has(name))
    .filter(([name]) => name === UNDECLARED || !name.startsWith("meta:"))
    .flatMap(([name, value]) => [make("span", "quiet", `${name} `), `${text(value)}\u2003`]);
  const type = make("span", `type ${series(String(event.event_type))}`, String(event.event_type));
  return make("li", "", make("time", "", clock(event.event_time)), type, make("span", "", ...fields));
}

function subject() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return { user: parameters.get("user") ?? "", view: parameters.get("view") ?? "" };
}

/** @type {(view: View, row: Row, qualifier: string) => HTMLElement} */
function featureRow(view, row, qualifier) {
  const id = JSON.stringify([...view.key.map((column) => row[column]), qualifier]);
  const status = make("span", "tag warning");
  const value = make("td", "value");
  const why = make("button", "why", "explain");
  why.onclick = () => explain(view, row, qualifier);
  why.setAttribute("aria-label", `Explain ${qualifier}`);
  const defined = view.features.find((feature) => feature.qualifier === qualifier)?.sql;
  const node = make("tr", "", make("td", "", make("code", "", qualifier), status), value, make("td", "", why));
  const entry = shown.values.get(id) ?? { node, status, value, why };
  shown.values.set(id, entry);
  entry.why.hidden = !defined || !view.key.includes("user_id");
  update(entry, row, qualifier);
  return entry.node;
}

/** @type {(line: FeatureLine, row: Row, qualifier: string) => void} */
function update({ status, value }, row, qualifier) {
  const state = row["meta:status"][qualifier];
  const completeFrom = row["meta:complete_from"]?.[qualifier];
  status.textContent = state === "stale" && completeFrom ? "stale, incomplete" : state.replace("_", " ");
  status.title = completeFrom ? `Complete from: ${completeFrom}` : "";
  status.hidden = ["present", "null", "unknown"].includes(state);
  value.title = row[HASH + qualifier] ? `Model ${row[HASH + qualifier]}` : "";
  value.classList.toggle("quiet", row[qualifier] === null);
  if (value.textContent !== text(row[qualifier])) {
    value.classList.toggle("changed", value.textContent !== "");
    value.onanimationend = () => value.classList.remove("changed");
    value.textContent = text(row[qualifier]);
  }
}

// Table rows are reused between refreshes, so that a refresh never loses a click or the focus.
/** @type {(view: View, rows: Row[]) => void} */
function showRows(view, rows) {
  const nodes = rows.flatMap((row) => {
    const qualifiers = Object.keys(row["meta:status"]).filter((name) => !name.startsWith(HASH));
    const rest = view.key
      .slice(1)
      .map((column) => `${column} ${text(row[column])}`)
      .join(", ");
    const heading = shown.headings.get(rest) ?? make("tr", "", make("th", "", rest));
    shown.headings.set(rest, heading);
    return [...(rest ? [heading] : []), ...qualifiers.map((name) => featureRow(view, row, name))];
  });
  const current = [...byId("profile").querySelectorAll("tr")];
  if (!nodes.length || current.length !== nodes.length || current.some((node, i) => node !== nodes[i])) {
    byId("profile").replaceChildren(make("table", "", ...nodes));
  }
}

async function showUser() {
  const { user } = subject();
  const asked = location.hash;
  const view = views.find((it) => it.name === byId("view").value);
  if (!user || !view) return;
  const [rows, [{ events }]] = await Promise.all([
    ask("profiles/", { user, view: view.name, status: "true" }),
    view.key[0] === "user_id" ? ask("events/", { user, limit: "50", undeclared: undeclared() }) : [{ events: [] }],
  ]);
  if (asked !== location.hash) return;
  if (shown.subject !== asked) shown = { subject: asked, values: new Map(), headings: new Map(), events: "" };
  const asOf = rows[0]?.["meta:as_of"];
  byId("who").replaceChildren(make("span", "quiet", `${view.key[0]} `), user);
  byId("as-of").textContent = asOf ? `as of ${clock(asOf)} UTC` : "No row: the values over no events";
  showRows(view, rows.slice(0, 50));
  const latest = JSON.stringify([events, types]);
  if (latest !== shown.events) {
    shown.events = latest;
    byId("timeline").replaceChildren(...(events.length ? events.map(eventItem) : [make("p", "quiet", "None.")]));
  }
}

/** @type {(view: View, row: Row, feature: string) => Promise<void>} */
async function explain(view, row, feature) {
  const keys = view.key.filter((column) => column !== "user_id").map((column) => ["key", String(row[column])]);
  byId("explained").textContent = `${feature} of ${row.user_id}`;
  byId("explanation").replaceChildren(make("p", "quiet", "Working it out from the stored events…"));
  byId("explain").showModal();
  try {
    const [why] = await ask("explain/", [
      ["user", String(row.user_id)],
      ["view", view.name],
      ["feature", feature],
      ["undeclared", undeclared()],
      ...keys,
    ]);
    const agree = JSON.stringify(why.stored) === JSON.stringify(why.recomputed);
    const verdict = `Stored ${text(why.stored)}, and ${text(why.recomputed)} from the events, as of ${clock(why.as_of)} UTC.`;
    byId("explanation").replaceChildren(
      make("pre", "", why.sql),
      make("p", agree ? "" : "warning", verdict, agree ? " They agree." : " The job may still be writing them."),
      ...why.aggregates.flatMap((part) => [
        make(
          "h3",
          "",
          `${part.function} over ${count(part.count)} events, ${part.from ? `from ${clock(part.from)} ` : ""}before ${clock(part.to)}`,
        ),
        make("ol", "events", ...part.events.map(eventItem)),
      ]),
    );
  } catch (failure) {
    byId("explanation").replaceChildren(make("p", "warning", cause(failure)));
  }
}

byId("search").onsubmit = (event) => {
  event.preventDefault();
  location.hash = new URLSearchParams({ view: byId("view").value, user: byId("user").value }).toString();
};
byId("view").onchange = () => {
  location.hash = new URLSearchParams({ view: byId("view").value, user: subject().user }).toString();
};
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value.trim());
  location.reload();
};
window.onhashchange = () => {
  byId("user").value = subject().user;
  if (subject().view) byId("view").value = subject().view;
  attempt(showUser);
};

byId("user").value = subject().user;
repeat(showCatalogue, 30000);
repeat(showActivity, 30000);
repeat(showPipelines, 3000);
repeat(showUser, 1000);

// The form that tries a request view. It sends its request again every few seconds, so that the answer stays current.
import { lookUp } from "./address.js";
import { ask, messageOf, parse, send } from "./api.js";
import { prefixOf, readCandidates, sourcesOf } from "./candidates.js";
import { chosenView } from "./catalogue.js";
import { byId, having, make, update } from "./elements.js";
import { Feed } from "./feed.js";
import { showNoRanking, showRanking } from "./ranking.js";

// No view can have these names.
const ALONE = " alone";
const TYPED = " typed";

/** @type {RequestView[]} */
let views = [];
/** The view and the looked-up key for which the form was filled in. */
let filledFor = "";
/** What the form held when it was last sent. @type {Question | undefined} */
let question;

export const requestFeed = new Feed(byId("request-card"), 5000, load);
const fields = () => [...byId("context").querySelectorAll("input")];
const chosen = () => views.find(({ name }) => name === byId("request-view").value);

/** Empties the section before it asks, so that one key's answer is never shown under another's address. */
export function followRequest() {
  showNoRanking("Loading…");
  requestFeed.restart();
}

/** @param {AbortSignal} signal */
async function load(signal) {
  ({ views } = await ask("requests", [], signal));
  byId("request-card").hidden = !views.length;
  update(byId("request-view"), ...views.map(({ name }) => new Option(name, name)));
  const view = chosen();
  if (!view) return;
  const subject = JSON.stringify([view.name, view.request, view.inputs, lookedUp()]);
  if (filledFor !== subject) {
    filledFor = subject;
    fillIn(view);
  }
  if (!question) return showNoRanking("Look up a key, or fill in the request and send it.");
  const { rows, more } = await rowsOf(question, signal);
  const given = new Set(rows.flatMap(Object.keys));
  const context = Object.fromEntries(Object.entries(question.context).filter(([name]) => !given.has(name)));
  if (!rows.length) return showNoRanking("There are no rows to send.");
  showRanking({ view, rows, more, answer: await send(view.name, { context, rows }, signal) });
}

/** Returns the values of the key that the page shows, by column. */
function lookedUp() {
  return Object.fromEntries(lookUp().key.map((value, i) => [chosenView()?.key[i] ?? "", value]));
}

/** Fills the form in from the key that is looked up. @param {RequestView} view */
function fillIn(view) {
  const key = new Map(Object.entries(lookedUp()));
  const joined = view.inputs.flatMap((input) => input.key).filter(({ from }) => from.length === 1);
  const labels = view.request.map(({ name, type }) => {
    const value = key.get(name) ?? key.get(joined.find((it) => it.from[0] === name && key.has(it.name))?.name ?? "");
    const field = having(make("input", ""), { name, placeholder: type, autocomplete: "off", value: value ?? "" });
    return make("label", "", name, field);
  });
  byId("context").replaceChildren(...labels);
  const context = typedContext(view);
  const sources = sourcesOf(view);
  byId("row-source").replaceChildren(
    new Option("One, of the context alone", ALONE),
    ...sources.map(({ name }) => new Option(`The keys of ${name}`, name)),
    new Option("Typed as JSON", TYPED),
  );
  byId("row-source").value = sources.find((source) => prefixOf(source, context).length)?.name ?? ALONE;
  const example = Object.fromEntries(
    view.request.filter(({ name }) => !Object.hasOwn(context, name)).map(({ name }) => [name, null]),
  );
  byId("typed-rows").value = JSON.stringify([example]);
  showSource();
  question = Object.keys(context).length ? readForm(view) : undefined;
}

/** The server reads a number or a time from text, but an array, a map or a row only from JSON. @type {(view: RequestView) => Cells} */
function typedContext(view) {
  const values = view.request.map(({ name, type }, i) => ({ name, type, value: fields()[i].value }));
  return Object.fromEntries(
    values
      .filter(({ value }) => value !== "")
      .map(({ name, type, value }) => [name, /^(ARRAY|MAP|ROW)/.test(type) ? parseField(name, value) : value]),
  );
}

/** @type {(name: string, typed: string) => Json} */
function parseField(name, typed) {
  try {
    return parse(typed);
  } catch (cause) {
    throw new Error(`Write ${name} as JSON: ${messageOf(cause)}`, { cause });
  }
}

/** @type {(view: RequestView) => Question} */
function readForm(view) {
  const choice = byId("row-source").value;
  const rows = choice === TYPED ? parseField("the rows", byId("typed-rows").value) : [{}];
  if (!Array.isArray(rows) || rows.some((row) => !row || typeof row !== "object")) {
    throw new Error('Write the rows as an array of objects, such as [{"product_id": 7}].');
  }
  const source = sourcesOf(view).find(({ name }) => name === choice);
  const given = { rows: /** @type {Cells[]} */ (rows), more: false };
  return { context: typedContext(view), source: source ?? given };
}

/** @type {(asked: Question, signal: AbortSignal) => Promise<Candidates>} */
async function rowsOf(asked, signal) {
  if ("rows" in asked.source) return asked.source;
  const prefix = prefixOf(asked.source, asked.context);
  const candidates = await readCandidates(asked.source, prefix, signal);
  // With no prefix this starts an export, which is too costly to repeat.
  if (!prefix.length) asked.source = candidates;
  return candidates;
}

function showSource() {
  byId("typed-rows").hidden = byId("row-source").value !== TYPED;
}

byId("request-view").onchange = followRequest;
byId("row-source").onchange = showSource;

byId("request").onsubmit = (event) => {
  event.preventDefault();
  const view = chosen();
  try {
    question = view && readForm(view);
    update(byId("request-problem"));
    followRequest();
  } catch (mistake) {
    update(byId("request-problem"), messageOf(mistake));
  }
};

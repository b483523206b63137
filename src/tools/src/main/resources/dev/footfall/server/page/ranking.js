// Shows the answer to a request as a table, sorted by the column that the user chooses.
import { byId, having, make, update } from "./elements.js";
import { clock, counted, text } from "./text.js";

const FIRST_ROWS = 10;
const NUMERIC = /^(TINYINT|SMALLINT|INT|BIGINT|FLOAT|DOUBLE|DECIMAL)/;

/** @type {Exchange | undefined} */
let shown;
let order = { view: "", column: "", descending: true };
let whole = false;

/** @param {Child} note */
export function showNoRanking(note) {
  shown = undefined;
  whole = false;
  update(byId("answered"));
  update(byId("ranking"), make("p", "quiet", note));
}

/** @param {Exchange} exchange */
export function showRanking(exchange) {
  shown = exchange;
  const { view, rows, more, answer } = exchange;
  const outputs = view.outputs.map(({ name }) => name);
  const sent = [...new Set(rows.flatMap(Object.keys))].filter((name) => !outputs.includes(name));
  const columns = [...sent, ...outputs];
  if (order.view !== view.name || !columns.includes(order.column)) {
    order = { view: view.name, column: likelyScore(view), descending: true };
  }
  const lines = answer.rows.map((row, index) => ({ index, cells: { ...rows[index], ...row } }));
  lines.sort((a, b) => compare(a.cells[order.column] ?? null, b.cells[order.column] ?? null));
  const visible = whole ? lines : lines.slice(0, FIRST_ROWS);
  const table = make(
    "table",
    "",
    make("tr", "", ...columns.map(heading)),
    ...visible.map(({ index, cells }) => line(columns, cells, doubts(answer, index))),
  );
  const extent = `${visible.length < lines.length ? `The first ${visible.length} of` : "All"} ${counted(lines.length, "row")}.`;
  update(byId("answered"), `as of ${clock(answer.meta.now)} UTC`);
  update(
    byId("ranking"),
    make("div", answer.meta.inputs.length ? "absent" : "", ...warnings(answer)),
    make("div", "ranked", table),
    make(
      "p",
      "paging",
      make("span", "", extent, more ? " The view has more rows, which were not sent." : ""),
      visible.length < lines.length ? make("button", "more", "Show all") : "",
    ),
  );
}

/** @param {RequestView} view */
function likelyScore({ outputs }) {
  const numeric = outputs.filter(({ type }) => NUMERIC.test(type));
  return (numeric.find(({ sql }) => /\bPREDICT\b/i.test(sql)) ?? numeric.at(-1) ?? outputs[0]).name;
}

/** NULLs come last in either direction. @type {(a: Json, b: Json) => number} */
function compare(a, b) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  const [x, y] = [a, b].map((value) => (typeof value === "string" ? Number.NaN : Number(text(value))));
  const ascending = x - y || text(a).localeCompare(text(b), "en", { numeric: true });
  return order.descending ? -ascending : ascending;
}

/** @param {string} column */
function heading(column) {
  const direction = order.descending ? "descending" : "ascending";
  const button = having(make("button", "", column), { value: column });
  return having(make("th", "", button), { "aria-sort": column === order.column ? direction : "none" });
}

/** @type {(columns: string[], cells: Cells, tags: string[]) => HTMLElement} */
function line(columns, cells, tags) {
  const values = columns.map((column) => cells[column] ?? null);
  const shownCells = values.map((value) => make("td", value === null ? "quiet" : "", text(value)));
  shownCells[0].append(...tags.map((tag) => make("span", "tag warning", tag)));
  return make("tr", "", ...shownCells);
}

/** Returns the statuses of the inputs that one row cannot rely on. @type {(answer: Answer, row: number) => string[]} */
function doubts({ meta }, row) {
  return [...new Set(meta.inputs.filter(({ rows }) => rows?.includes(row) ?? true).map(({ status }) => status))];
}

/** @param {Answer} answer */
function warnings({ meta }) {
  const groups = new Set(meta.inputs.map(({ input, status }) => `${input} is ${status}`));
  return [...groups].map((group) => {
    const columns = meta.inputs.filter(({ input, status }) => `${input} is ${status}` === group);
    return make("div", "", `${group}: ${columns.map(({ column }) => column).join(", ")}.`);
  });
}

byId("ranking").onclick = ({ target }) => {
  if (!shown || !(target instanceof HTMLButtonElement)) return;
  if (target.matches(".more")) {
    whole = true;
  } else {
    order = { ...order, column: target.value, descending: order.column !== target.value || !order.descending };
  }
  showRanking(shown);
};

// The look-up form, which has a field for each key column of the chosen view.
import { address, href } from "./address.js";
import { catalogue, chosenView } from "./catalogue.js";
import { byId, having, make, update } from "./elements.js";

const fields = () => [...byId("keys").querySelectorAll("input")];

/** Shows the views, and the chosen view's fields. It keeps what is being typed in a field that stays. */
export function showChoices() {
  const view = chosenView();
  const options = catalogue.views.map(({ name }) => new Option(name, name));
  update(byId("view"), ...options, view ? "" : having(new Option("Choose a view", ""), { disabled: "" }));
  byId("view").value = view?.name ?? "";
  const columns = view?.key ?? [];
  if (String(columns) !== String(fields().map((field) => field.name))) {
    byId("keys").replaceChildren(...columns.map(keyField));
    showKey();
  }
}

export function showKey() {
  for (const [i, field] of fields().entries()) field.value = address().key[i] ?? "";
}

/** @type {(name: string, index: number) => HTMLElement} */
function keyField(name, index) {
  const field = having(make("input", ""), { name, type: "search", autocomplete: "off", autocapitalize: "off" });
  return make("label", "", `${name} `, having(field, index ? { placeholder: "All" } : { required: "" }));
}

/** Returns the values up to the first that is missing, because rows are found by the start of their key. */
function leading(/** @type {string[]} */ values) {
  return values.includes("") ? values.slice(0, values.indexOf("")) : values;
}

byId("search").onsubmit = (event) => {
  event.preventDefault();
  const typed = fields().map((field) => field.value);
  const key = leading(typed);
  const stray = fields().find((field, i) => i > key.length && field.value);
  if (stray) {
    fields()[key.length].setCustomValidity(`Fill this in too, to look up by ${stray.name}.`);
    fields()[key.length].reportValidity();
  } else {
    location.hash = href({ view: byId("view").value, key });
  }
};

byId("search").oninput = () => {
  for (const field of fields()) field.setCustomValidity("");
};

// A value goes with its column, so that a user's id is never looked up as a product's.
byId("view").onchange = () => {
  const view = byId("view").value;
  const typed = new Map(fields().map((field) => [field.name, field.value]));
  const columns = catalogue.views.find(({ name }) => name === view)?.key ?? [];
  location.hash = href({ view, key: leading(columns.map((column) => typed.get(column) ?? "")) });
};

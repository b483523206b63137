// Loads the stored views, and lists their features with their definitions.
import { showAccess } from "./access.js";
import { address } from "./address.js";
import { ask } from "./api.js";
import { byId, make, update } from "./elements.js";
import { Feed } from "./feed.js";
import { sqlText, text } from "./text.js";

/** The prefix of the column that holds the hash of a feature's model. */
export const MODEL_HASH = "meta:hash:";

/** The views are listed at once, and `defined` later, because compiling them takes the server seconds. */
export const catalogue = Object.assign(new EventTarget(), {
  views: /** @type {View[]} */ ([]),
  access: /** @type {Access} */ ({ views: "*", events: true }),
  defined: false,
  feed: new Feed(byId("catalogue-card"), 15_000, load),
});

/** Returns the view that the address names, or the default view if it names none. */
export function chosenView() {
  const named = (/** @type {string} */ name) => catalogue.views.find((view) => view.name === name);
  return address().view ? named(address().view) : (named("user_profile") ?? catalogue.views.at(0));
}

/** Says why there is no chosen view. */
export function noViewReason() {
  const names = catalogue.views.map((view) => view.name).join(", ");
  const asked = text(address().view);
  if (catalogue.access.views === "*") {
    return names ? `There is no view ${asked}. The views are: ${names}.` : catalogue.feed.trouble;
  }
  return names ? `This token reads no view ${asked}. It reads: ${names}.` : "This token reads no stored view.";
}

/** @param {AbortSignal} signal */
async function load(signal) {
  if (!catalogue.views.length) show(await ask("features", [["brief", "true"]], signal), false);
  show(await ask("features", [], signal), true);
}

/** @type {(answer: Answers["features"], defined: boolean) => void} */
function show({ views, access }, defined) {
  Object.assign(catalogue, { views, access, defined });
  showAccess(access);
  update(byId("catalogue"), make("table", "", ...views.map(viewRows)));
  catalogue.dispatchEvent(new Event("change"));
}

/** @param {View} view */
function viewRows(view) {
  const title = make("th", "", make("h3", "", view.name), `Key: ${view.key.join(", ")}`);
  const headings = ["Type", "Pipeline", "Definition", "Window"].map((name) => make("th", "", name));
  const features = view.features.filter((feature) => !feature.qualifier.startsWith(MODEL_HASH));
  return make("tbody", "", make("tr", "", title, ...headings), ...features.map(featureRow));
}

/** @param {Feature} feature */
function featureRow(feature) {
  const missing = catalogue.defined ? "Imported, or uses a function that this server does not have" : "Compiling…";
  const cells = [
    make("code", "", feature.qualifier),
    feature.type,
    feature.pipeline,
    feature.sql ? make("code", "", sqlText(feature)) : make("span", "quiet", missing),
    make("code", "quiet", feature.windows?.join("\n") ?? ""),
  ];
  return make("tr", "", ...cells.map((cell) => make("td", "", cell)));
}

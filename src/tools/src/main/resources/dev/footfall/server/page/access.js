// Says what the token is not allowed to read.
import { byId, update } from "./elements.js";

/** @param {Access} access */
export function showAccess({ views, events }) {
  const notes = [
    views === "*" ? "" : `This token reads ${views.length ? `only these views: ${views.join(", ")}` : "no view"}.`,
    events ? "" : "Events, explanations and the counts of users are withheld from this token.",
  ].filter(Boolean);
  byId("access").hidden = !notes.length;
  update(byId("limits"), notes.join(" "));
}

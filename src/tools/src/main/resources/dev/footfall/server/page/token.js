// Keeps the bearer token for this tab, and asks for it when the server wants one.
import { byId } from "./elements.js";

// A token is printable ASCII. With some other characters in a header, fetch refuses to send any request.
const FOREIGN = /[^!-~]/u;

const stored = sessionStorage.getItem("token") ?? "";
const token = FOREIGN.test(stored) ? "" : stored;

/** @type {Record<string, string>} */
export const authorization = token ? { Authorization: `Bearer ${token}` } : {};

export function askForToken() {
  if (!byId("sign-in").hidden) return;
  sessionStorage.removeItem("token");
  byId("sign-in").hidden = false;
  byId("token-problem").textContent = token ? "The server refused that token. It may have been replaced." : "";
  byId("token").focus();
}

byId("sign-out").onclick = () => {
  sessionStorage.removeItem("token");
  location.reload();
};

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  const typed = byId("token").value.trim();
  if (!typed || FOREIGN.test(typed)) {
    byId("token-problem").textContent =
      "A token has only ASCII characters, and no spaces. Leave out any curly quotes that were copied with it.";
    byId("token").select();
    return;
  }
  sessionStorage.setItem("token", typed);
  location.reload();
};

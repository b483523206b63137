// Lists the latest events of the user that the address names.
import { colourOf } from "./activity.js";
import { address } from "./address.js";
import { ask } from "./api.js";
import { catalogue, chosenView } from "./catalogue.js";
import { byId, make, update } from "./elements.js";
import { Feed } from "./feed.js";
import { storedKey } from "./profile.js";
import { clock, count, counted, text } from "./text.js";

const FIRST_LISTED = 50;
const MOST_LISTED = 800;
const SHOWN_APART = new Set(["user_id", "event_type", "event_time", "event_id"]);

let listed = FIRST_LISTED;

export const eventsFeed = new Feed(byId("events-card"), 1000, load);

export const undeclaredParameter = () => ["undeclared", String(byId("undeclared").checked)];

export function followEvents() {
  listed = FIRST_LISTED;
  showOnly("");
  eventsFeed.restart();
}

/** @param {string} note */
function showOnly(note) {
  update(byId("whose-events"), "Latest events");
  update(byId("timeline"), make("p", "quiet", note));
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const view = chosenView();
  byId("undeclared").disabled = !catalogue.access.events;
  if (!catalogue.access.events) return showOnly("Events are withheld from this token.");
  if (!view || (!view.user_key && !catalogue.defined)) return showOnly("");
  if (!view.user_key) return showOnly(`Events are stored by user, and the key of ${view.name} has no user.`);
  const user = (storedKey ?? address().key)[view.key.indexOf(view.user_key)];
  if (!user) return showOnly(`Events are stored by user. Fill in ${view.user_key} to see them.`);
  update(byId("whose-events"), `Latest events of user ${text(user)}`);
  const spelled = storedKey !== undefined;
  // The extra event shows whether there are older ones.
  const { events, next } = await ask(
    "events/",
    [["user", user], ["limit", `${listed + 1}`], undeclaredParameter()],
    signal,
  );
  if (!events.length && !spelled) return showOnly("");
  const shown = events.slice(0, listed);
  update(byId("timeline"), extent(shown.length, next !== null), eventList(shown));
}

/** @type {(shown: number, more: boolean) => HTMLElement} */
function extent(shown, more) {
  if (!shown && !more) return make("p", "quiet", "No events of this user are stored.");
  if (!more) return make("p", "quiet", `All ${counted(shown, "stored event")}. Times are UTC.`);
  const older = listed < MOST_LISTED ? make("button", "more", "Show older") : "The events command lists them.";
  return make("p", "quiet", `The newest ${count(shown)}; there are older ones. Times are UTC. `, older);
}

/** Names each event's table, if the events are of several. */
export function eventList(/** @type {UserEvent[]} */ events) {
  const several = new Set(events.map((event) => event["meta:table"])).size > 1;
  return make("ol", "events", ...events.map((event) => eventItem(event, several)));
}

/** @type {(event: UserEvent, withTable: boolean) => HTMLElement} */
function eventItem(event, withTable) {
  const since = event["meta:version_time"];
  const fields = Object.entries(event)
    .filter(([name, value]) => value !== null && (since || !SHOWN_APART.has(name)))
    .filter(([name]) => name === "meta:undeclared" || (withTable && name === "meta:table") || !name.startsWith("meta:"))
    .concat(Object.entries(event["meta:joined"] ?? {}))
    .map(([name, value]) => make("span", "", make("span", "quiet", `${name} `), text(value)));
  if (since) return make("li", "", make("time", "", clock(since)), make("span", "type", "row"), ...fields);
  const type = make("span", `type ${colourOf(event.event_type)}`, text(event.event_type));
  return make("li", "", make("time", "", clock(event.event_time)), type, ...fields);
}

byId("timeline").onclick = ({ target }) => {
  if (target instanceof HTMLButtonElement) {
    listed *= 4;
    eventsFeed.refresh();
  }
};

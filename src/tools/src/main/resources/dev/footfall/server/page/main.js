// Starts the page, and makes its sections follow the address.
import { activityFeed } from "./activity.js";
import { href, lookUp } from "./address.js";
import { catalogue } from "./catalogue.js";
import { eventsFeed, followEvents } from "./events.js";
import { followExplanation } from "./explanation.js";
import { pipelinesFeed } from "./pipelines.js";
import { followProfile, profileFeed } from "./profile.js";
import { followRequest, requestFeed } from "./request.js";
import { showChoices, showKey } from "./search.js";
import { statsFeed } from "./stats.js";

let followed = "";
let wasDefined = false;

function followAddress() {
  if (followed !== href(lookUp())) {
    followed = href(lookUp());
    showChoices();
    showKey();
    followProfile();
    followEvents();
    followRequest();
    statsFeed.refresh();
  }
  followExplanation();
}

catalogue.addEventListener("change", () => {
  showChoices();
  if (wasDefined) return;
  wasDefined = catalogue.defined;
  profileFeed.refresh();
  eventsFeed.refresh();
  requestFeed.refresh();
  statsFeed.refresh();
  followExplanation();
});
window.addEventListener("hashchange", followAddress);

followAddress();
for (const feed of [pipelinesFeed, catalogue.feed, activityFeed]) feed.refresh();

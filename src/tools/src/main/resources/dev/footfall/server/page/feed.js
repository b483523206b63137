import { messageOf, NO_ANSWER, Withheld } from "./api.js";
import { update } from "./elements.js";
import { duration } from "./text.js";

const PATIENCE_MILLIS = 5000;
const RETRY_MILLIS = 2000;
const WITHHELD_RETRY_MILLIS = 15_000;

/**
 * Keeps one section of the page up to date. If a refresh fails or is overdue, the section is marked as old, and its
 * notice gives the age of what it shows and the cause. A section that is withheld shows only the reason.
 */
export class Feed {
  /** Why the section is not current, or "" if it is. */
  trouble = "";
  #section;
  #everyMillis;
  #load;
  #request = new AbortController();
  #timer = 0;
  #askedAt = 0;
  #answeredAt = 0;
  #failure = "";
  #withheld = false;

  /**
   * @param {HTMLElement} section
   * @param {number} everyMillis
   * @param {(signal: AbortSignal) => Promise<void>} load asks the server, and displays the answer
   */
  constructor(section, everyMillis, load) {
    this.#section = section;
    this.#everyMillis = everyMillis;
    this.#load = load;
    setInterval(() => this.#judge(), 500);
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
  }

  /** Loads a section that has been emptied, because it now has another subject. */
  restart() {
    this.#answeredAt = 0;
    this.#failure = "";
    this.#withheld = false;
    this.refresh();
  }

  async refresh() {
    clearTimeout(this.#timer);
    this.#request.abort();
    this.#request = new AbortController();
    const { signal } = this.#request;
    this.#askedAt = Date.now();
    this.#judge();
    const failure = await this.#load(signal).catch((/** @type {unknown} */ thrown) => thrown);
    if (signal.aborted) return;
    this.#askedAt = 0;
    this.#failure = failure ? messageOf(failure) : "";
    this.#withheld = failure instanceof Withheld;
    if (!failure) this.#answeredAt = Date.now();
    this.#judge();
    const retry = this.#withheld ? WITHHELD_RETRY_MILLIS : RETRY_MILLIS;
    this.#timer = setTimeout(() => document.hidden || this.refresh(), failure ? retry : this.#everyMillis);
  }

  #judge() {
    const age = Date.now() - this.#answeredAt;
    const overdue = this.#askedAt && Date.now() - this.#askedAt > PATIENCE_MILLIS;
    // A hidden tab and a sleeping computer ask nothing.
    const paused = this.#answeredAt && age > this.#everyMillis + 2 * PATIENCE_MILLIS;
    const waiting = this.#answeredAt ? NO_ANSWER : "The server has not answered yet.";
    this.trouble = this.#failure || (overdue ? waiting : "") || (paused ? "Reading it again…" : "");
    this.#section.classList.toggle("old", Boolean(this.trouble));
    this.#section.classList.toggle("withheld", this.#withheld);
    const notice = /** @type {HTMLElement} */ (this.#section.querySelector(".notice"));
    notice.hidden = !this.trouble;
    const dated = this.#answeredAt && !this.#withheld;
    update(notice, dated ? `Not current: last read ${duration(age)} ago. ` : "", this.trouble);
  }
}

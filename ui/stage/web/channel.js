import { open, parse, partsOf } from "./decode.js";
import { hasWebgl } from "./libraries.js";
import { Rehearsal } from "./rehearsal.js";

/** After this many milliseconds without an answer, a newer value interrupts Python's work. */
const PATIENCE = 700;
const RETRY_AFTER = 2000;
const CONNECTION = "data-test-connection-state";

/** @param {Scene} scene */
const growing = ({ runs }) => runs.filter(({ trace }) => open(trace).budget).length;

/** @typedef {{changes: Changes, dragging: string | null}} Wish */

/** Whether the later only gives new values to what the earlier sets. @param {Wish} later @param {Wish} earlier */
const replaces = (later, earlier) =>
  Object.keys(earlier.changes).every((name) => name !== "action" && name in later.changes);

/**
 * Keeps one message in flight, and lets the latest value win; a fixed throttle would fall behind.
 * While the hand is down, values are only previewed. Streamlit hears of the one it lets go at.
 * While a scene is unfinished and nothing else is asked, it asks for more of the same.
 * @implements {Link}
 */
export class Channel {
  /** What Python has yet to answer, in the order it was done. @type {{changes: Changes, number: number}[]} */
  #sent = [];
  /** @type {Wish | null} */
  #waiting = null;
  /** @type {Wish | null} */
  #previewed = null;
  #tooSlowToPreview = false;
  #lastNumber = 0;
  #sentAt = 0;
  #timer = 0;
  /** Of the request for more. @type {AbortController | null} */
  #following = null;
  /** @type {string | null} */
  #lastDragged = null;
  /** @type {Scene | null} */
  #scene = null;
  #postWaiting = () => this.#waiting && this.#post(this.#waiting);
  isRecording = false;
  visit = "";
  rehearsal = new Rehearsal((stops, signal) =>
    this.#fetch("rehearsal", { stops, dragging: "strength" }, signal),
  );
  /** @type {(scene: Scene) => void} */
  show = () => {};

  /** @param {Component} component */
  constructor(component) {
    this.component = component;
    // Streamlit reconnects by itself, but leaves the page as it was until someone speaks.
    const app = document.querySelector(`[${CONNECTION}]`);
    this.watcher = new MutationObserver(() => {
      if (app?.getAttribute(CONNECTION) === "CONNECTED") this.send({}, null);
    });
    if (app) this.watcher.observe(app, { attributeFilter: [CONNECTION] });
    addEventListener("flush-stage", this.#postWaiting);
  }

  get busy() {
    return Boolean(this.#sent.length || this.#waiting || this.#previewed);
  }

  /** @param {Changes} changes @param {string | null} dragging */
  send(changes, dragging) {
    this.#following?.abort();
    const isSettled = !this.#sent.length && (!this.#waiting || this.#waiting.dragging);
    const rehearsed = dragging === "strength" && isSettled && this.rehearsal.at(changes.strength);
    if (rehearsed) {
      this.#waiting = this.#previewed = null;
      this.show(rehearsed);
      return;
    }
    const [wish, earlier] = [{ changes, dragging }, this.#waiting];
    // A drag that follows a click must not turn the click into a mere preview.
    if (earlier && (!replaces(wish, earlier) || (dragging && !earlier.dragging)))
      this.#post(earlier);
    this.#waiting = wish;
    if (!dragging) [this.#previewed, this.#tooSlowToPreview] = [null, false];
    this.#flush();
  }

  /** Drops what a drag has not yet sent, and asks for the scene as it stands. */
  withdraw() {
    if (this.#waiting?.dragging) this.#waiting = null;
    this.send({}, null);
  }

  fetchSweep() {
    return this.#fetch("sweep", {});
  }

  rehearse() {
    if (!this.#sent.length) this.rehearsal.begin();
  }

  /** @param {Component} component @param {Scene} scene */
  hear(component, scene) {
    const { visit, answered } = component.data;
    this.#lastNumber = Math.max(this.#lastNumber, answered);
    this.#sent = this.#sent.filter(({ number }) => number > answered);
    // A new visit means that the server restarted, and never heard the message.
    const isLost = visit !== this.visit && this.#sent.length > 0;
    [this.component, this.visit] = [component, visit];
    if (isLost) this.#post(this.#waiting ?? { changes: {}, dragging: null });
    this.rehearsal.follow(scene);
    this.#flush();
    this.#follow(scene, { changes: {}, dragging: this.#lastDragged });
  }

  /** @param {Scene} scene that is shown @param {Wish} wish that it answers */
  async #follow(scene, wish) {
    this.#scene = scene;
    this.#following?.abort();
    if (!scene.unfinished || this.busy) return;
    this.#following = new AbortController();
    const { signal } = this.#following;
    const answer = await this.#fetch("more", wish, signal);
    if (!answer) await new Promise((resume) => setTimeout(resume, RETRY_AFTER));
    if (signal.aborted) return;
    const banner = { kind: "stopped", headline: "Not finished", actions: [] };
    /** @type {Scene} */
    const next = answer?.refusal
      ? { ...scene, unfinished: false, banner: { ...banner, reason: answer.refusal.slice(0, -1) } }
      : (answer ?? scene);
    this.#follow(next, wish);
    // What lies below the stage is Streamlit's, and is brought up to date as each run ends.
    const hasNews = !next.unfinished || growing(next) < growing(scene);
    if (hasNews && !answer.refusal && !wish.dragging) this.send({}, null);
    this.show(next);
  }

  #flush() {
    clearTimeout(this.#timer);
    const wish = this.#waiting;
    if (!wish || this.#previewed) return;
    const wait = this.#sent.length ? this.#sentAt + PATIENCE - performance.now() : 0;
    if (wait > 0) this.#timer = setTimeout(() => this.#flush(), wait);
    else if (wish.dragging && !this.#tooSlowToPreview && !this.#sent.length) this.#preview(wish);
    else this.#post(wish);
  }

  /** @param {Wish} wish */
  #post({ changes, dragging }) {
    this.#sent = [...this.#sent, { changes, number: ++this.#lastNumber }];
    this.#waiting = null;
    this.#lastDragged = dragging;
    this.#sentAt = performance.now();
    this.component.setStateValue("message", { requests: this.#sent, dragging, webgl: hasWebgl() });
  }

  /** @param {Wish} wish */
  async #preview(wish) {
    [this.#previewed, this.#waiting] = [wish, null];
    const scene = await this.#fetch("preview", wish);
    if (this.#previewed !== wish) return; // the hand has let go since
    this.#previewed = null;
    if (!scene) [this.#tooSlowToPreview, this.#waiting] = [true, this.#waiting ?? wish];
    this.#flush();
    if (!scene) return;
    this.#follow(scene, wish);
    this.show(scene);
  }

  /**
   * Null if Python declines, or cannot be reached.
   * @param {string} kind @param {object} details @param {AbortSignal} [signal]
   */
  async #fetch(kind, details, signal) {
    const parts = partsOf(this.#scene);
    const body = JSON.stringify({ kind, ...details, known: [...parts.keys()], visit: this.visit });
    try {
      const url = new URL("../preview", this.component.data.folder);
      const response = await fetch(url, { method: "POST", body, signal });
      return response.status === 200 ? parse(await response.text(), parts) : null;
    } catch {
      return null;
    }
  }

  close() {
    this.watcher.disconnect();
    removeEventListener("flush-stage", this.#postWaiting);
    clearTimeout(this.#timer);
    this.#previewed = null;
    this.#following?.abort();
    this.rehearsal.follow(null);
  }
}

import { hasWebgl } from "./libraries.js";

/** After this many milliseconds without an answer, a newer value interrupts Python's work. */
const PATIENCE = 700;

/** @type {Component | undefined} */
let line;

/** The invisible component that carries the stage's messages. @param {Component} component */
export default function connect(component) {
  line = component;
}

/**
 * Keeps one message in flight, and lets the latest value win. A fixed throttle would fall behind.
 * @implements {Link}
 */
export class Channel {
  /** @type {{number: number, changes: Changes, settles: boolean, wantsSweep: boolean} | null} */
  #inFlight = null;
  /** @type {{changes: Changes, dragging: string | null, settles: boolean, wantsSweep: boolean} | null} */
  #waiting = null;
  visit = "";
  #lastNumber = Date.now(); // unlike any number from before a page switch
  #sentAt = 0;
  #timer = 0;

  get busy() {
    return Boolean(this.#inFlight || this.#waiting);
  }

  /** @param {Changes} changes @param {string | null} dragging */
  send(changes, dragging) {
    const wantsSweep = Boolean(this.#waiting?.wantsSweep);
    this.#waiting = {
      changes: { ...this.#waiting?.changes, ...changes },
      dragging,
      settles: !dragging,
      wantsSweep,
    };
    this.#flush();
  }

  askForSweep() {
    this.#waiting = {
      changes: {},
      dragging: null,
      settles: false,
      ...this.#waiting,
      wantsSweep: true,
    };
    this.#flush();
  }

  /** @param {{visit: string, answered: number}} answer */
  hear({ visit, answered }) {
    // A new visit means the server restarted, and the message is lost.
    if (visit !== this.visit || answered === this.#inFlight?.number) this.#inFlight = null;
    this.visit = visit;
    this.#flush();
  }

  #flush() {
    clearTimeout(this.#timer);
    const [waiting, overtaken] = [this.#waiting, this.#inFlight];
    if (!waiting) return;
    // Work is interrupted only for the sake of a change.
    if (overtaken && !Object.keys(waiting.changes).length) return;
    const wait = this.#sentAt + PATIENCE - performance.now();
    if (overtaken && wait > 0) {
      this.#timer = setTimeout(() => this.#flush(), wait);
      return;
    }
    this.#inFlight = {
      ...waiting,
      number: ++this.#lastNumber,
      changes: { ...overtaken?.changes, ...waiting.changes },
      wantsSweep: waiting.wantsSweep || Boolean(overtaken?.wantsSweep),
    };
    this.#waiting = null;
    this.#sentAt = performance.now();
    line?.setStateValue("message", { ...this.#inFlight, webgl: hasWebgl() });
  }

  close() {
    clearTimeout(this.#timer);
  }
}

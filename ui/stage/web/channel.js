import { open, parse, partsOf } from "./decode.js";
import { isFramed } from "./dom.js";
import { hasWebgl } from "./libraries.js";
import { Prefetcher } from "./prefetch.js";

const PREVIEW_SECONDS = 0.6; // slower work is left to Streamlit, which can show its progress
const PREFETCH_SECONDS = 0.06; // a longer request would keep the nearest stops waiting
const INTERRUPT_AFTER = 700; // milliseconds without an answer, after which a newer value is sent
const RETRY_AFTER = 2000;
const HAND_RESTS_AFTER = 120; // until then, more work on a dragged value would only slow the next
const CONNECTION = "data-test-connection-state";

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** @param {Scene} scene */
const growingRuns = ({ runs }) => runs.filter(({ trace }) => open(trace).budget).length;

/** Whether `later` only gives new values to what `earlier` sets. @param {Changes} later @param {Changes} earlier */
const replaces = (later, earlier) =>
  Object.keys(earlier).every((name) => name !== "action" && name in later);

/**
 * Takes changes to Python. A value that is being dragged is only previewed; Streamlit is sent the
 * last one. One request is in flight and the latest value wins, as a throttle would fall behind.
 * @implements {Link}
 */
export class Channel {
  /** What Streamlit has yet to answer, oldest first. @type {{changes: Changes, number: number}[]} */
  #sent = [];
  /** @type {ChangeRequest | null} */
  #queued = null;
  /** @type {ChangeRequest | null} */
  #previewing = null;
  #tooSlowToPreview = false;
  #lastNumber = 0;
  #sentAt = 0;
  #timer = 0;
  #polling = new AbortController();
  /** @type {string | null} */
  #lastDragged = null;
  /** The parts of the last scene, which Python need not send again. */
  #parts = new Map();
  #postQueued = () => this.#queued && this.#post(this.#queued);
  visit = "";
  isFramed = isFramed;
  prefetcher = new Prefetcher(async (dragging, stops, purpose, signal) => {
    const changes = stops.map((stop) => ({ [dragging]: stop }));
    const request = { changes, dragging, seconds: PREFETCH_SECONDS, prefetch: purpose };
    return (await this.#fetch(request, signal)).scenes;
  });
  /** @type {(scene: Scene) => void} */
  show = () => {};

  /** @param {Component} component */
  constructor(component) {
    this.component = component;
    // Streamlit reconnects by itself, but does not rerun the page until it is sent something.
    const app = document.querySelector(`[${CONNECTION}]`);
    this.observer = new MutationObserver(() => {
      if (app?.getAttribute(CONNECTION) === "CONNECTED") this.send({});
    });
    if (app) this.observer.observe(app, { attributeFilter: [CONNECTION] });
    addEventListener("flush-stage", this.#postQueued);
  }

  get busy() {
    return Boolean(this.#sent.length || this.#queued || this.#previewing);
  }

  /** @param {Changes} changes @param {string | null} dragging */
  send(changes, dragging = null) {
    this.#polling.abort();
    const earlier = this.#queued;
    // A drag that follows a click must not turn the click into a mere preview.
    if (earlier && (!replaces(changes, earlier.changes) || (dragging && !earlier.dragging)))
      this.#post(earlier);
    const scene = this.#prefetched(changes, dragging);
    if (scene || !dragging) this.#previewing = null;
    if (!dragging) this.#tooSlowToPreview = false;
    this.#queued = scene && dragging && !this.#sent.length ? null : { changes, dragging };
    this.#flush();
    if (scene) this.show(scene);
  }

  /** Asks Streamlit to show how the enlarged chart is put on a slide. */
  embed() {
    this.#postQueued();
    this.component.setStateValue("embed", Date.now());
  }

  async fetchTour() {
    const response = await fetch(new URL("../tour", this.component.data.folder));
    return parse(await response.text());
  }

  /** Drops what a drag has not yet sent, and asks for the scene as it stands. */
  cancelDrag() {
    if (this.#queued?.dragging) this.#queued = null;
    this.send({});
  }

  /** Takes Streamlit's scene, and returns the one to show. @param {Component} component @param {Scene} scene */
  receive(component, scene) {
    const { visit, answered } = component.data;
    this.#lastNumber = Math.max(this.#lastNumber, answered);
    this.#sent = this.#sent.filter(({ number }) => number > answered);
    // A new visit means that the server restarted, and never heard the message.
    const isLost = visit !== this.visit && this.#sent.length > 0;
    [this.component, this.visit] = [component, visit];
    if (isLost) this.#post(this.#queued ?? { changes: {}, dragging: null });
    this.prefetcher.update(scene);
    // The slider may have moved on, and the picture must not jump back.
    const newer = this.#queued && this.#prefetched(this.#queued.changes, this.#queued.dragging);
    this.#poll(scene, { changes: {}, dragging: this.#lastDragged });
    this.#flush();
    return newer ?? scene;
  }

  /** The stored scene, if it will do. Only a drag can do without the 3D figure. @param {Changes} changes @param {string | null} dragging */
  #prefetched(changes, dragging) {
    if (!this.#sent.every((earlier) => replaces(changes, earlier.changes))) return undefined;
    const scene = this.prefetcher.get(changes);
    const isWhole = scene?.panels.every(({ figure }) => !figure || figure.json);
    return dragging || isWhole ? scene : undefined;
  }

  #flush() {
    clearTimeout(this.#timer);
    const request = this.#queued;
    if (!request || this.#previewing) return;
    const wait = this.#sent.length ? this.#sentAt + INTERRUPT_AFTER - performance.now() : 0;
    if (wait > 0) this.#timer = setTimeout(() => this.#flush(), wait);
    else if (!request.dragging || this.#tooSlowToPreview || this.#sent.length) this.#post(request);
    else this.#preview(request);
  }

  /** Sends it to Streamlit, which makes the changes. @param {ChangeRequest} request */
  #post({ changes, dragging }) {
    this.#sent = [...this.#sent, { changes, number: ++this.#lastNumber }];
    this.#queued = null;
    this.#lastDragged = dragging;
    this.#sentAt = performance.now();
    this.component.setStateValue("message", { requests: this.#sent, dragging, webgl: hasWebgl() });
  }

  /** @param {ChangeRequest} request */
  async #preview(request) {
    [this.#previewing, this.#queued] = [request, null];
    const changes = [request.changes];
    const [scene] = (await this.#fetch({ ...request, changes, seconds: PREVIEW_SECONDS })).scenes;
    if (this.#previewing !== request) return; // something newer is on show, or the drag has ended
    this.#previewing = null;
    if (!scene) [this.#tooSlowToPreview, this.#queued] = [true, this.#queued ?? request];
    else this.#poll(scene, request, HAND_RESTS_AFTER);
    this.#flush();
    if (scene) this.show(scene);
  }

  /** Asks again for an unfinished scene, while nothing else is wanted. @param {Scene} scene @param {ChangeRequest} request */
  async #poll(scene, request, delay = 0) {
    this.#parts = partsOf(scene);
    this.#polling.abort();
    if (!scene.unfinished || this.busy) return;
    this.#polling = new AbortController();
    const { signal } = this.#polling;
    if (delay) await pause(delay);
    const { scenes, refusal } = await this.#fetch(
      { ...request, changes: [request.changes] },
      signal,
    );
    if (!scenes.length && !refusal) await pause(RETRY_AFTER);
    if (signal.aborted) return;
    if (refusal) {
      const reason = refusal.slice(0, -1);
      const banner = { kind: "stopped", headline: "Not finished", reason, actions: [] };
      this.show({ ...scene, unfinished: false, banner });
      return;
    }
    const next = scenes[0] ?? scene;
    this.#poll(next, request);
    // The tabs below the stage are Streamlit's, so it reruns the page as each run ends.
    const hasNews = !next.unfinished || growingRuns(next) < growingRuns(scene);
    if (hasNews && !request.dragging) this.send({});
    this.show(next);
  }

  /**
   * The one request to ui/server/previews.py. It yields no scenes if the server is out of reach.
   * @param {{changes: Changes[], dragging: string | null, seconds?: number, prefetch?: string}} request
   * @param {AbortSignal} [signal] @returns {Promise<{scenes: Scene[], refusal?: string}>}
   */
  async #fetch(request, signal) {
    const parts = new Map(this.#parts);
    const body = JSON.stringify({ ...request, known: [...parts.keys()], visit: this.visit });
    try {
      const url = new URL("../preview", this.component.data.folder);
      const response = await fetch(url, { method: "POST", body, signal });
      return response.ok ? parse(await response.text(), parts) : { scenes: [] };
    } catch {
      return { scenes: [] };
    }
  }

  close() {
    this.observer.disconnect();
    removeEventListener("flush-stage", this.#postQueued);
    clearTimeout(this.#timer);
    this.#previewing = null;
    this.#polling.abort();
  }
}

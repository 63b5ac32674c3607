import { nearest } from "./slider.js";

// These count stops of a slider.
const HOVER_REACH = 6; // to either side of the thumb
const DRAG_REACH = 12;
const DRAG_LEAD = 7; // the window is shifted this far in the direction of the drag
/** @type {number[]} */
const NO_STOPS = [];

/**
 * Keeps the scenes at the stops near a slider's thumb, so that a drag waits for no request. While
 * the pointer stays on the slider it goes on to the far stops, which a fast drag soon reaches.
 */
export class Prefetcher {
  /** By setting. @type {Map<string, {key: string, stops: number[], scenes: Map<unknown, Scene>}>} */
  #stores = new Map();
  /** The stops to fetch, most urgent first, and the index of the thumb among all the stops. */
  #window = { setting: "", near: NO_STOPS, far: NO_STOPS, thumb: 0, isHeld: false };
  /** @type {{isFar: boolean, stored: unknown, first: number, calling: AbortController} | null} */
  #request = null;

  /** @param {(setting: string, stops: number[], purpose: string, signal: AbortSignal) => Promise<Scene[]>} fetch */
  constructor(fetch) {
    this.fetch = fetch;
  }

  /** Whether the near stops are still to come. */
  get isFetching() {
    return Boolean(this.#request) && this.#missing(this.#window.near).length > 0;
  }

  /** Drops the scenes that are no longer valid beside this one. @param {Scene} scene */
  update({ sliders, prefetch }) {
    const earlier = this.#stores;
    this.#stores = new Map();
    this.#window = { ...this.#window, near: NO_STOPS, far: NO_STOPS };
    for (const { setting, stops } of sliders) {
      const [key, store] = [prefetch?.[setting], earlier.get(setting)];
      if (!key) continue;
      const scenes = store?.key === key ? store.scenes : new Map();
      this.#stores.set(setting, { key, stops, scenes });
    }
  }

  /** @param {Changes} changes */
  get(changes) {
    const [setting, ...others] = Object.keys(changes);
    return others.length ? undefined : this.#stores.get(setting)?.scenes.get(changes[setting]);
  }

  /**
   * Moves the window to a slider's value.
   * @param {string} setting @param {number} value @param {"held" | "pointed at" | "left"} state
   */
  moveTo(setting, value, state) {
    const all = this.#stores.get(setting)?.stops;
    if (!all) return;
    const [thumb, isHeld] = [nearest(all, value), state === "held"];
    const isMoving = isHeld && setting === this.#window.setting;
    const direction = isMoving ? Math.sign(thumb - this.#window.thumb) : 0;
    const [centre, reach] = [thumb + direction * DRAG_LEAD, isHeld ? DRAG_REACH : HOVER_REACH];
    const distance = (/** @type {number} */ i) => Math.abs(i - thumb - 2 * direction);
    const order = [...all.keys()].sort((a, b) => distance(a) - distance(b));
    const near = order.filter((i) => Math.abs(i - centre) <= reach).map((i) => all[i]);
    const far = state === "left" ? [] : order.map((i) => all[i]);
    this.#window = { setting, near, far, thumb, isHeld };
    const request = this.#request;
    if (!request) {
      this.#fetchMissing();
      return;
    }
    // The near stops must not wait for a far request, or for one that the drag has left behind.
    const isOwn = request.stored === this.#stores.get(setting)?.scenes;
    const isWanted = isOwn && !request.isFar && near.includes(request.first);
    if (this.isFetching ? !isWanted : request.isFar && !far.length) request.calling.abort();
  }

  /** @param {number[]} stops */
  #missing(stops) {
    const stored = this.#stores.get(this.#window.setting)?.scenes;
    return stored ? stops.filter((stop) => !stored.has(stop)) : [];
  }

  async #fetchMissing() {
    const asked = this.#window;
    const stored = this.#stores.get(asked.setting)?.scenes;
    const isFar = !this.#missing(asked.near).length;
    const missing = this.#missing(isFar ? asked.far : asked.near);
    if (!missing.length) return;
    this.#request = { isFar, stored, first: missing[0], calling: new AbortController() };
    const purpose = isFar ? "far" : asked.isHeld ? "drag" : "hover";
    const scenes = await this.fetch(asked.setting, missing, purpose, this.#request.calling.signal);
    this.#request = null;
    for (const [i, scene] of scenes.entries()) stored?.set(missing[i], scene);
    if (scenes.length || this.#window !== asked) this.#fetchMissing();
  }
}

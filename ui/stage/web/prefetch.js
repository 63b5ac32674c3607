import { nearest } from "./slider.js";

// These count stops of a slider.
const HOVER_REACH = 6; // to either side of the thumb
const DRAG_REACH = 12;
const DRAG_LEAD = 7; // the window is shifted this far in the direction of the drag

/** Keeps the scenes at the stops near a slider's thumb, so that a drag waits for no request. */
export class Prefetcher {
  /** By setting. @type {Map<string, {key: string, stops: number[], scenes: Map<unknown, Scene>}>} */
  #stores = new Map();
  /** The stops to fetch, most urgent first, and the index of the thumb among all the stops. */
  #window = { setting: "", stops: /** @type {number[]} */ ([]), thumb: 0 };
  isFetching = false;

  /** @param {(setting: string, stops: number[]) => Promise<Scene[]>} fetch */
  constructor(fetch) {
    this.fetch = fetch;
  }

  /** Drops the scenes that are no longer valid beside this one. @param {Scene} scene */
  update({ sliders, prefetch }) {
    const earlier = this.#stores;
    this.#stores = new Map();
    this.#window.stops = [];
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

  /** Moves the window to a slider's value. @param {string} setting @param {number} value @param {boolean} isHeld */
  moveTo(setting, value, isHeld) {
    const all = this.#stores.get(setting)?.stops;
    if (!all) return;
    const thumb = nearest(all, value);
    const isMoving = isHeld && setting === this.#window.setting;
    const direction = isMoving ? Math.sign(thumb - this.#window.thumb) : 0;
    const [centre, reach] = [thumb + direction * DRAG_LEAD, isHeld ? DRAG_REACH : HOVER_REACH];
    const distance = (/** @type {number} */ i) => Math.abs(i - thumb - 2 * direction);
    const indices = [...all.keys()].filter((i) => Math.abs(i - centre) <= reach);
    const stops = indices.sort((a, b) => distance(a) - distance(b)).map((i) => all[i]);
    this.#window = { setting, stops, thumb };
    if (!this.isFetching) this.#fetchMissing();
  }

  async #fetchMissing() {
    const asked = this.#window;
    const { setting, stops } = asked;
    const stored = this.#stores.get(setting)?.scenes;
    const missing = stops.filter((stop) => !stored?.has(stop));
    if (!missing.length) return;
    this.isFetching = true;
    const scenes = await this.fetch(setting, missing);
    this.isFetching = false;
    for (const [i, scene] of scenes.entries()) stored?.set(missing[i], scene);
    if (scenes.length || this.#window !== asked) this.#fetchMissing();
  }
}

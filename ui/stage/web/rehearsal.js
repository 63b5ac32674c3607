/** The scenes at every stop of λ, fetched as the hand nears the slider, so that it waits for none. */
export class Rehearsal {
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Map<unknown, Scene> | null} */
  #scenes = null;
  #current = new AbortController();
  isFetching = false;

  /** @param {(stops: number[], signal: AbortSignal) => Promise<Scene[] | null>} fetch */
  constructor(fetch) {
    this.fetch = fetch;
  }

  /** Forgets them if they do not go with this scene. @param {Scene | null} scene */
  follow(scene) {
    if (
      scene?.rehearsal !== this.#scene?.rehearsal ||
      scene?.playbackKey !== this.#scene?.playbackKey
    ) {
      this.#current.abort();
      [this.#current, this.#scenes, this.isFetching] = [new AbortController(), null, false];
    }
    this.#scene = scene;
  }

  async begin() {
    const scene = this.#scene;
    const slider = scene?.sliders.find(({ setting }) => setting === "strength");
    if (this.#scenes || !scene?.rehearsal || !slider) return;
    const [scenes, { signal }] = [new Map(), this.#current];
    [this.#scenes, this.isFetching] = [scenes, true];
    const distance = (/** @type {number} */ stop) =>
      Math.abs(Math.log((stop || slider.stops[1]) / (slider.value || slider.stops[1])));
    const stops = [...slider.stops].sort((a, b) => distance(a) - distance(b));
    while (stops.length) {
      const fetched = await this.fetch(stops, signal);
      if (signal.aborted) return;
      if (!fetched?.length) break;
      for (const one of fetched) scenes.set(stops.shift(), one);
    }
    this.isFetching = false;
  }

  /** @param {unknown} strength */
  at(strength) {
    return this.#scenes?.get(strength);
  }
}

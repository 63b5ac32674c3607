/** A recorded scene, and the sliders' values in it. @typedef {{at: Record<string, number>, scene: Scene}} Take */

/**
 * Stands in for Python, with scenes that it computed ahead.
 * @implements {Link}
 */
export class Player {
  busy = false;
  isRecording = true;
  #presses = 0;
  /** @type {(scene: Scene) => void} */
  show = () => {};

  /** @param {Take[]} takes */
  constructor(takes, isFramed = false) {
    this.isFramed = isFramed;
    this.takes = takes;
    this.take = takes[0];
  }

  /** The key changes with each press of a lesson's button, which replays the run. */
  get scene() {
    return { ...this.take.scene, playbackKey: String(this.#presses) };
  }

  /** @param {Take[]} takes @param {number} index */
  open(takes, index) {
    [this.takes, this.take] = [takes, takes[index]];
    this.#presses++;
    this.show(this.scene);
  }

  /** @param {Changes} changes */
  send(changes) {
    const live = Object.keys(this.take.at);
    if (!live.some((name) => name in changes)) return;
    const wanted = { ...this.take.at, ...changes };
    this.take =
      this.takes.find(({ at }) => live.every((name) => at[name] === wanted[name])) ?? this.take;
    this.show(this.scene);
  }
}

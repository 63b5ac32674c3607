const LONGEST_PLAY = 10; // seconds
const EASE = 4; // about this many first steps are played at an even, slow pace

/** Which step is shown. Time runs evenly in log(step), so early steps linger and late ones fly. */
export class Playhead {
  /** Infinity is "the end", wherever a changed run now ends. */
  position = 0;
  playing = false;
  speed = 1;

  /** @param {number} length */
  step(length) {
    return Math.min(this.position, length);
  }

  /** @param {number} share of the playing time @param {number} length */
  static stepAt(share, length) {
    return EASE * (1 + length / EASE) ** share - EASE;
  }

  /** @param {number} seconds @param {number} length @param {number} computed steps so far, to wait at */
  advance(seconds, length, computed) {
    const duration = Math.min(LONGEST_PLAY, 1 + 0.6 * length);
    const share = Math.log1p(this.position / EASE) / Math.log1p(length / EASE);
    const next = Playhead.stepAt(share + (this.speed * seconds) / duration, length);
    if (next >= computed && computed < length) this.position = Math.max(this.position, computed);
    else if (next < length) this.position = next;
    else this.finish();
  }

  /** @param {number} step */
  seek(step) {
    this.position = step;
    this.playing = false;
  }

  finish() {
    this.seek(Number.POSITIVE_INFINITY);
  }

  replay() {
    this.position = 0;
    this.playing = true;
  }

  /** For playback nobody asked for: with reduced motion, the finished run is shown at once. */
  begin() {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.finish();
    else this.replay();
  }
}

/** The last recorded iterate at or before `step`. @param {Numbers} steps @param {number} step */
export function frameAt(steps, step) {
  let [low, high] = [0, steps.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (steps[middle] <= step) low = middle;
    else high = middle - 1;
  }
  return low;
}

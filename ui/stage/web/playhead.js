export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Which step is shown. */
export class Playhead {
  /** Infinity is "the end", wherever a changed run now ends. */
  position = 0;
  playing = false;
  speed = 1;

  /** It waits at the last step of a run that is still growing. @param {number} seconds @param {import("./pace.js").Pace} pace */
  advance(seconds, pace) {
    const time = pace.timeAt(this.position) + this.speed * seconds;
    if (time < pace.duration || pace.isGrowing)
      this.position = Math.max(this.position, pace.stepAt(time));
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

  /** Starts playback unasked. With reduced motion, the finished run is shown at once. */
  begin() {
    if (prefersStillness()) this.finish();
    else this.replay();
  }
}

/** @param {Trace} trace */
export const lastStep = ({ steps }) => steps[steps.length - 1];

/** @param {Trace[]} traces */
export const longestOf = (traces) => traces.reduce((a, b) => (lastStep(a) >= lastStep(b) ? a : b));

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

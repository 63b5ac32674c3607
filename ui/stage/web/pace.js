// Each frame is shown for a time that grows with how far the picture moves next.

import { frameAt, lastStep, longestOf } from "./playhead.js";

const BODY = 7; // seconds, shared among the frames that are still on their way
const BODY_OF_A_NETWORK = 9; // it has more to watch
const LONGEST_FRAME = 0.7;
const EARLY_FRAMES = 12; // each of these stays long enough to be seen
const CLOSE = 0.03; // of the whole way; from here on little can be seen to move
const TAIL = 0.12; // the time for all that, as a share of the rest
const GROWING_TAIL_FRAME = 0.03;

/**
 * Each iterate's offset from where the run is heading, as a share of the whole way. Intercepts and
 * weights are measured separately, and what lies far outside the picture counts for little.
 * @param {Trace} trace @param {Numbers} optimum @param {Model} [model] without it, all are weights
 */
function offsets({ thetas, costs, budget }, optimum, model) {
  const size = thetas[0].length / (model?.outputs ?? 1);
  const end = budget || costs[costs.length - 1] > costs[0] ? optimum : thetas[thetas.length - 1];
  const groups = Array.from(end, (_, j) => (model?.intercept && j % size === 0 ? 1 : 0));
  const ways = [1e-300, 1e-300];
  for (const [j, group] of groups.entries())
    ways[group] = Math.max(ways[group], Math.abs(thetas[0][j] - end[j]), Math.abs(end[j]));
  if (size > 1) ways[1] = Math.max(ways[1], 0.3 * ways[0]);
  return thetas.map((theta) =>
    groups.map((group, j) => 2 * Math.tanh((theta[j] - end[j]) / ways[group] / 2)),
  );
}

/** @param {number[]} a @param {number[]} [b] */
const distance = (a, b) =>
  a.reduce((most, at, j) => Math.max(most, Math.abs(at - (b?.[j] ?? 0))), 0);

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Interpolates between the two neighbours of `x` in `xs`. @param {Numbers} xs @param {Numbers} ys @param {number} x */
function interpolate(xs, ys, x) {
  const i = frameAt(xs, x);
  if (i === xs.length - 1) return ys[i];
  return ys[i] + ((ys[i + 1] - ys[i]) * (x - xs[i])) / (xs[i + 1] - xs[i]);
}

export class Pace {
  /** @param {Trace[]} traces that play together @param {Numbers} optimum @param {Model} [model] */
  constructor(traces, optimum, model) {
    const growing = traces.filter(({ budget }) => budget);
    this.isGrowing = growing.length > 0;
    const computed = Math.min(...growing.map(lastStep));
    this.steps = Array.from(longestOf(traces).steps).filter((step) => step <= computed);

    const paths = traces.map((trace) => {
      const all = offsets(trace, optimum, model);
      return this.steps.map((step) => all[frameAt(trace.steps, step)]);
    });
    // Jitter moves the picture less than progress does, so it counts for less.
    const left = this.steps.map((_, i) => Math.max(...paths.map((path) => distance(path[i]))));
    for (let i = left.length - 2; i >= 0; i--) left[i] = Math.max(left[i], left[i + 1]);
    const frames = this.steps.length - 1;
    const body = Math.min(Math.max(left.filter((way) => way > CLOSE).length, 1), frames);
    const moves = left.slice(0, body).map((way, i) => {
      const moved = sum(paths.map((path) => distance(path[i], path[i + 1]))) / paths.length;
      return (way - left[i + 1] + 0.2 * moved) / way ** 0.3 || 0;
    });

    const least = (/** @type {number} */ i) => (i < EARLY_FRAMES ? 0.9 / (3 + i) : 1e-3);
    const whole = model?.network ? BODY_OF_A_NETWORK : BODY;
    let rate = whole / Math.max(sum(moves), this.isGrowing ? 1.5 : 1e-9);
    const timed = () =>
      moves.map((move, i) => Math.min(Math.max(rate * move, least(i)), LONGEST_FRAME));
    for (let round = 0; round < (this.isGrowing ? 0 : 8); round++) rate *= whole / sum(timed());
    const seconds = timed();
    const tail = this.isGrowing ? GROWING_TAIL_FRAME : (TAIL * sum(seconds)) / (frames - body);
    this.times = [0];
    for (let i = 0; i < frames; i++) this.times.push(this.times[i] + (seconds[i] ?? tail));
    this.duration = this.times[frames];
  }

  /** @param {number} time */
  stepAt(time) {
    return interpolate(this.times, this.steps, time);
  }

  /** @param {number} step */
  timeAt(step) {
    return interpolate(this.steps, this.times, step);
  }
}

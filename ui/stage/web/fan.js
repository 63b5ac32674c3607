// Earlier fits of a run, left behind on the Fit chart and fading with age.

import { memoized } from "./decode.js";
import { scoreOf } from "./model.js";
import { expandedPoints, hasSubject } from "./points.js";

const MOST_SHOWN = 12;
const MOST_PROBES = 12; // rows at which two fits are compared
const APART = 0.045; // of how far the scores range during the run

/**
 * The frames to leave behind, each clearly apart from the one before. They are chosen once for the
 * whole run, so that none jumps during playback.
 * @param {Moment} now @param {Trace} trace
 */
function landmarks(now, trace) {
  const all = expandedPoints(now);
  const rows = all.filter((_, i) => i % Math.ceil(all.length / MOST_PROBES) === 0);
  const scores = trace.thetas.map((theta) => rows.map((row) => scoreOf(now.model, row, theta)));
  const hasFallen = trace.costs[scores.length - 1] <= trace.costs[0];
  const heading = hasFallen ? trace.thetas[scores.length - 1] : now.scene.optimum.theta;
  const usual = [...scores[0], ...rows.map((row) => scoreOf(now.model, row, heading))];
  const apart = APART * (Math.max(...usual) - Math.min(...usual));
  const kept = [0];
  for (const [frame, own] of scores.entries()) {
    const last = scores[kept[kept.length - 1]];
    if (own.some((z, i) => Math.abs(z - last[i]) > apart)) kept.push(frame);
  }
  return kept;
}

/**
 * Draws the fan, and a panel's refits on resamples, which look alike.
 * @param {Painter} painter @param {Moment} now @param {PanelSpec} spec
 * @param {(theta: Numbers) => Numbers[][]} linesOf one fit
 */
export function drawEarlierFits(painter, now, spec, linesOf) {
  const frame = [now.model, ...painter.projection.ranges.flat()];
  /** @param {Numbers} theta */
  const kept = (theta) => memoized(theta, "lines", frame, () => linesOf(theta));
  for (const theta of spec.refits ?? [])
    painter.lines(kept(theta), { color: "accent", width: 1.2, alpha: 0.4 });
  if (spec.exact || now.tool || !now.runners.length || !hasSubject(now)) return;
  const [{ trace, frame: current }] = now.runners;
  const marked = memoized(trace, "landmarks", [now.model, now.points], () => landmarks(now, trace));
  const earlier = marked.filter((at) => at < current).slice(-MOST_SHOWN);
  for (const [i, at] of earlier.entries()) {
    const alpha = 0.62 * 0.87 ** (earlier.length - 1 - i);
    painter.lines(kept(trace.thetas[at]), { color: "path", width: 1.4, alpha });
  }
}

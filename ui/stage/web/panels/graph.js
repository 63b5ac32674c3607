import { open } from "../decode.js";
import { figure } from "../dom.js";
import { aimedAt, dragStart } from "../tools.js";

const MOST_HOPS = 150; // of one run; by then they are too short to see, or cover the chart
const TANGENT_REACH = 75; // pixels to either side of the ball

/** An arc from each place to the next, ending in a head. @param {Painter} painter @param {number[][]} places @param {string} color */
function drawHops(painter, places, color) {
  const { context } = painter;
  for (const [i, place] of places.slice(1).entries()) {
    if (!painter.shows(places[i], 20) || !painter.shows(place, 20)) continue;
    const [from, to] = [painter.pixel(places[i]), painter.pixel(place)];
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    // It bulges to the upper side, away from the curve.
    const bulge = (Math.min(0.3 * length, 45) / length) * Math.sign(to[0] - from[0]) || 0;
    const bend = [
      (from[0] + to[0]) / 2 + bulge * (to[1] - from[1]),
      (from[1] + to[1]) / 2 - bulge * (to[0] - from[0]),
    ];
    context.beginPath();
    context.moveTo(from[0], from[1]);
    context.quadraticCurveTo(bend[0], bend[1], to[0], to[1]);
    painter.stroke({ color, width: 1.8 });
    if (length < 35) continue;
    const middle = bend.map((at, k) => (2 * at + from[k] + to[k]) / 4);
    const tail = middle.map((at, k) => at - (13 * (to[k] - from[k])) / length);
    painter.arrow(tail, middle, { color, width: 1.8 });
  }
}

/** @param {Painter} painter @param {number[]} place @param {number} slope */
function drawTangent(painter, [x, y], slope) {
  const { box, ranges } = painter.projection;
  const [across, up] = [box.width, box.height].map(
    (length, i) => length / (ranges[i][1] - ranges[i][0]),
  );
  const reach = (TANGENT_REACH * painter.zoom) / Math.hypot(across, slope * up);
  const ends = [-reach, reach].map((shift) => [x + shift, y + shift * slope]);
  painter.line(ends, { color: "ink", width: 2 });
}

/** What is far too small to see on its axis is not spelled out. @param {number} value @param {number[]} range */
const equals = (value, [low, high]) =>
  value && Math.abs(value) < 1e-5 * (high - low) ? "≈ 0" : `= ${figure(value)}`;

/** A function of one variable, or its slope, with the ball on it. @type {PanelKind} */
export const graph = {
  draw(painter, now, { axis, name, isSlope, slopes: sent, stars, hasManyStarts }) {
    /** @type {Numbers[]} */
    const slopes = open(sent);
    for (const place of stars) painter.star(place, 9.5);
    for (const [run, { trace, frame, color }] of now.runners.entries()) {
      const heights = isSlope ? slopes[run] : trace.costs;
      const placeAt = (/** @type {number} */ i) => [trace.thetas[i][axis], heights[i]];
      const visited = [...Array(Math.min(frame, MOST_HOPS) + 1).keys()].map(placeAt);
      const [ball, slope] = [placeAt(frame), slopes[run][frame]];
      if (!hasManyStarts) {
        // Later frames may lie several steps apart, and no arc may stand for more than one.
        const hops = visited.filter((_, i) => trace.steps[i] === i);
        if (!isSlope) drawHops(painter, hops, color ?? "path");
        painter.marks(visited.slice(1), { color: color ?? "path", radius: 3 });
      }
      const start = hasManyStarts
        ? { color: color ?? "start", radius: 3.5 }
        : { color: "start", radius: 7 };
      painter.marks([visited[0]], { ...start, hollow: true });
      if (!color && !isSlope) drawTangent(painter, ball, slope);
      if (!color && !isSlope) painter.marks([ball], { color: "current", radius: 8, halo: true });
      if (color || isSlope || !painter.shows(ball)) painter.pointer(ball, color ?? "current");
      if (color || now.isConcealed) continue;
      const [across, up] = painter.projection.ranges;
      const value = isSlope ? `slope ${equals(slope, up)}` : `${name} ${equals(ball[0], across)}`;
      const { left, top, width } = painter.projection.box; // a ball leaves by the corners
      painter.label(value, [left + 0.36 * width, top + painter.font.size + 3], "current");
    }
  },
  cursor: () => "crosshair",
  press: (pixel, projection, stage, { axis }) =>
    dragStart(stage, pixel, (to) => [0, 0].with(axis, aimedAt(projection, to)[0])),
};

import { memoized, open } from "../decode.js";
import { evenly, score } from "../model.js";
import { aimedAt, dragStart } from "../tools.js";

/** @typedef {(theta: Numbers, cost?: number) => number[]} Locate */

const DOTTED_FRAMES = 40;

/** @param {Painter} painter @param {Moment} now @param {PanelSpec} spec @param {Locate} locate */
function drawRuns(painter, now, spec, locate) {
  const { optimum } = now.scene;
  const pathOf = (/** @type {Trace} */ trace) =>
    memoized(trace, spec.kind, [spec], () =>
      trace.thetas.map((at, i) => locate(at, trace.costs[i])),
    );
  const runners = now.tool === "hand" ? [] : now.runners;
  const halo = painter.projection.solid;
  for (const { trace, theta, frame, letter, color, isApart } of now.tool === "hand"
    ? []
    : now.ghosts) {
    if (!trace || isApart) continue;
    painter.line(pathOf(trace), { color, width: 1.6, alpha: 0.85, halo });
    const head = locate(theta, trace.costs[frame]);
    painter.marks([head], { color, radius: 4, halo: true });
    painter.tag(letter, color, head);
  }
  const heads = runners.map(({ trace, frame, onward, color }) => {
    const path = pathOf(trace);
    const style = {
      color: color ?? "path",
      width: color ? 1.8 : halo ? 2.8 : 2.2,
      halo: Boolean(color) && (halo || !spec.hasManyStarts),
    };
    painter.line(path.slice(0, frame + 1), style);
    painter.marks(path.slice(1, spec.hasManyStarts ? 0 : Math.min(frame, DOTTED_FRAMES)), {
      color: style.color,
      radius: spec.isZoomed && !color && !halo ? 4 : 2.3, // close up, there is room for each step
    });
    if (onward > 0) {
      // The iterate waits where it is; only a thin line grows towards the next.
      const reach = path[frame].map((at, i) => at + onward * (path[frame + 1][i] - at));
      painter.line([path[frame], reach], { ...style, width: 1.2, alpha: 0.8 });
    }
    return path[frame];
  });
  if (spec.hasManyStarts) {
    for (const { trace, color = "ink" } of runners)
      painter.marks([locate(trace.thetas[0])], { color, radius: 3.5, hollow: true });
  } else if (now.start)
    painter.marks([locate(now.start)], { color: "start", radius: 7, hollow: true, halo: true });
  if (now.showsOptimum) painter.star(locate(optimum.theta, optimum.cost), 9.5);
  for (const place of spec.stars ?? []) painter.star(locate(place), 9.5);
  for (const [i, head] of heads.entries()) painter.pointer(head, runners[i].color ?? "current");
  if (now.tool === "hand") painter.pointer(locate(now.theta), "current");
}

/** The gradient's direction, the step taken and Newton's bowl. @param {Painter} painter @param {Numbers} here @param {Loose} arrows */
function drawArrows(painter, here, { gradient, measuredAt, landing, bowl }) {
  if (bowl) {
    const [a, b, aa, ab, , bb] = bowl;
    /** @param {number} x @param {number} y */
    const rise = (x, y) => aa * x * x + 2 * ab * x * y + bb * y * y;
    // A Cholesky factor maps the unit circle onto an ellipse evenly, however thin it is.
    const [first, lean] = [Math.sqrt(aa), ab / aa];
    const second = Math.sqrt(bb - ab * lean);
    const rim = Math.sqrt(rise(here[0] - a, here[1] - b));
    const rings = [1, 0.66, 0.33].map((share) =>
      evenly([0, 2 * Math.PI], 90).map((angle) => {
        const y = (share * rim * Math.sin(angle)) / second;
        return [a + (share * rim * Math.cos(angle)) / first - lean * y, b + y];
      }),
    );
    painter.lines(rings, { color: "held", width: 1.5, dash: [5, 4] });
    painter.marks([[a, b]], { color: "held", radius: 3.5 });
  }
  if (!painter.shows(here)) return;
  const { ranges, box } = painter.projection;
  const uphill = [
    (gradient[0] * box.width) / (ranges[0][1] - ranges[0][0]),
    (-gradient[1] * box.height) / (ranges[1][1] - ranges[1][0]),
  ];
  const [from, length] = [painter.pixel(measuredAt), Math.hypot(...uphill)];
  if (length > 0)
    painter.arrow(
      from,
      from.map((at, i) => at + (46 * painter.zoom * uphill[i]) / length),
      { color: "ink" },
    );
  if (painter.shows(landing, 5))
    painter.arrow(painter.pixel(here), painter.pixel(landing), { color: "current", width: 2.5 });
}

/** @param {PanelSpec} spec @param {Numbers} theta @returns {number[]} */
const inPlane = (spec, theta) => spec.axes.map((/** @type {Numbers} */ axis) => score(axis, theta));

/** @type {PanelKind} */
export const contours = {
  draw(painter, now, spec) {
    drawRuns(painter, now, spec, (theta) => inPlane(spec, theta));
    const arrows = spec.arrows && now.tool !== "hand" && open(spec.arrows)[now.runners[0].frame];
    if (arrows) drawArrows(painter, inPlane(spec, now.theta), arrows);
  },
  cursor: (_, spec) => (spec.moves ? "crosshair" : null),
  press(pixel, projection, stage, spec) {
    const { left, top, width, height } = projection.box;
    const before = stage.now.start;
    if (!before || pixel[0] < left || pixel[0] > left + width || pixel[1] > top + height)
      return null;
    const from = inPlane(spec, before);
    return dragStart(stage, pixel, (to) => {
      const shift = aimedAt(projection, to).map((at, i) => at - from[i]);
      return Array.from(before, (value, j) =>
        Number((value + shift[0] * spec.moves[0][j] + shift[1] * spec.moves[1][j]).toPrecision(12)),
      );
    });
  },
};

/** The height of the drawn surface, between its grid points. @param {Loose} grid @param {number[]} place */
function heightAt({ x, y, z }, [a, b]) {
  /** @param {Numbers} axis @param {number} value */
  const cell = (axis, value) => {
    const last = axis.length - 1;
    const at = Math.min(
      Math.max((last * (value - axis[0])) / (axis[last] - axis[0]) || 0, 0),
      last - 1e-9,
    );
    return [Math.floor(at), at % 1];
  };
  const [[i, s], [j, t]] = [cell(x, a), cell(y, b)];
  return (
    (1 - t) * ((1 - s) * z[j][i] + s * z[j][i + 1]) +
    t * ((1 - s) * z[j + 1][i] + s * z[j + 1][i + 1])
  );
}

/** @type {PanelKind} */
export const surface = {
  draw(painter, now, spec) {
    if (!spec.figure) return;
    const [grid] = open(spec.figure).data;
    if (spec.isZoomed) painter.slack = 0.01; // most of a path then lies outside, with no ground
    drawRuns(painter, now, spec, (theta, cost) => {
      const place = inPlane(spec, theta);
      const onGrid = painter.shows([...place, painter.projection.ranges[2][0]], 0);
      // On a slice the true cost is not the surface's, so the path is laid onto it.
      return [
        ...place,
        cost === undefined || (spec.isSlice && onGrid) ? heightAt(grid, place) : cost,
      ];
    });
  },
};

// The rows of data, as every fit view draws them.

import { memoized, open } from "./decode.js";
import { expand } from "./model.js";

/** @param {{model: Model, points: Points}} now */
export const expandedPoints = ({ model, points }) =>
  memoized(model, "expanded", [points], () => points.x.map((features) => expand(model, features)));

/** The parameters that a fit view is about. @param {Moment} now @param {PanelSpec} spec */
export const subject = (now, spec) => (spec.exact ? now.scene.optimum.theta : now.theta);

/**
 * The other fits that a view draws beside its subject: pinned runs, and all the entrants of a race.
 * @param {Moment} now @param {PanelSpec} spec
 * @returns {{model: Model, theta: Numbers, color: string, letter?: string}[]}
 */
export const companions = ({ ghosts, runners, model }, spec) => [
  ...ghosts.map(({ theta, optimum, letter, color, model: own }) => ({
    model: own ? open(own) : model,
    theta: (spec.exact && optimum) || theta,
    color,
    letter,
  })),
  ...runners.flatMap(({ trace, frame, color }) =>
    color ? { model, theta: trace.thetas[frame], color } : [],
  ),
];

/** Whether there is one fit for the view to be about. @param {Moment} now */
export const hasSubject = ({ runners, isConcealed, tool }) =>
  !runners[0]?.color && (!isConcealed || tool === "hand");

/** @param {Painter} painter @param {Moment} now @param {Numbers[]} places */
export function drawPoints(painter, { model, points, runners }, places) {
  const crowded = places.length > 400;
  const radius = crowded ? 2.4 : places.length > 60 ? 3.2 : 4;
  const classes = model.classes.length;
  for (let group = 0; group < Math.max(classes, 1); group++) {
    for (const hollow of [false, true]) {
      const members = [...places.keys()].filter(
        (i) => Boolean(points.held[i]) === hollow && (!classes || points.y[i] === group),
      );
      painter.marks(
        members.map((i) => places[i]),
        {
          shape: classes ? `shape${group % 3}` : "dot",
          color: classes ? `class${group}` : hollow ? "held" : "data",
          radius: members.map((i) => Math.min(radius * points.repeats[i] ** 0.3, 9)),
          alpha: 0.85,
          hollow,
        },
      );
    }
  }
  const batch = (runners.length === 1 && runners[0].trace.batches?.[runners[0].frame]) || [];
  const lit = batch.map((index) => places[index]).filter(Boolean);
  if (lit.length) {
    painter.marks(lit, { color: "path", radius: radius + 4, alpha: 0.35 });
    painter.marks(lit, { color: "current", radius: radius + 4, hollow: true });
  }
}

/** @param {Painter} painter @param {Numbers} place */
export function drawProbe(painter, place) {
  painter.marks([place], { color: "ink", radius: 8, hollow: true, halo: true });
  painter.marks([place], { color: "ink", radius: 2.5 });
}

/**
 * The index of the place nearest to a pixel, or −1 if none is within `reach`.
 * @param {Numbers[]} places @param {Projection} projection @param {number[]} pixel
 */
export function nearestPlace(places, projection, pixel, reach = Number.POSITIVE_INFINITY) {
  const distances = places.map((place) => {
    const [x, y] = projection.pixel(projection.unit(place));
    return Math.hypot(x - pixel[0], y - pixel[1]);
  });
  const least = Math.min(...distances);
  return least <= reach ? distances.indexOf(least) : -1;
}

import { memoized } from "../decode.js";
import { drawEarlierFits } from "../fan.js";
import { evenly, expand, isLinear, logit, scoresOf, sigmoid } from "../model.js";
import { companions, drawPoints, drawProbe, hasSubject, subject } from "../points.js";
import { aimedAt, dragProbe, editPoint, toolCursor } from "../tools.js";

const [COLUMNS, ROWS] = [72, 60];
const shade = Object.assign(document.createElement("canvas"), { width: COLUMNS, height: ROWS });

/** From the top left, row by row. @param {Model} model @param {number[][]} ranges */
function gridOf(model, ranges) {
  return memoized(model, "grid", ranges.flat(), () => {
    const across = evenly(ranges[0], COLUMNS);
    const places = evenly(ranges[1].toReversed(), ROWS).flatMap((b) => across.map((a) => [a, b]));
    return { places, rows: places.map((place) => expand(model, place)) };
  });
}

/**
 * Where `field` changes sign, by marching squares.
 * @param {number[][]} places @param {Numbers} field
 */
function zeroCrossings(places, field) {
  const segments = [];
  for (let cell = 0; cell < COLUMNS * (ROWS - 1); cell++) {
    if (cell % COLUMNS === COLUMNS - 1) continue;
    const sign = field[cell] > 0;
    if (
      field[cell + 1] > 0 === sign &&
      field[cell + COLUMNS] > 0 === sign &&
      field[cell + COLUMNS + 1] > 0 === sign
    )
      continue;
    const corners = [cell, cell + 1, cell + COLUMNS + 1, cell + COLUMNS];
    const cuts = corners.flatMap((from, i) => {
      const to = corners[(i + 1) % 4];
      const share = field[from] / (field[from] - field[to]);
      return field[from] > 0 === field[to] > 0
        ? []
        : [places[from].map((at, k) => at + share * (places[to][k] - at))];
    });
    segments.push(cuts.slice(0, 2), cuts.slice(2));
  }
  return segments.filter((segment) => segment.length);
}

/**
 * For each class, how far its score is ahead of the best of the others.
 * @param {Model} model @param {number[][]} rows @param {Numbers} theta @param {number} threshold
 */
function leads(model, rows, theta, threshold) {
  const scores = Array.from({ length: model.outputs }, () => new Float64Array(rows.length));
  for (const [cell, row] of rows.entries()) {
    const own = scoresOf(model, row, theta);
    for (let output = 0; output < own.length; output++) scores[output][cell] = own[output];
  }
  if (model.outputs === 1) {
    const cut = logit(threshold);
    return [scores[0].map((z) => cut - z), scores[0].map((z) => z - cut)];
  }
  return scores.map((own) =>
    own.map((z, cell) => {
      let rival = Number.NEGATIVE_INFINITY;
      for (const other of scores) if (other !== own && other[cell] > rival) rival = other[cell];
      return z - rival;
    }),
  );
}

/** The leading class's colour, stronger where it is surer. @param {Painter} painter @param {Float64Array[]} ahead */
function drawShading({ context, projection: { box }, theme }, ahead) {
  const image = new ImageData(COLUMNS, ROWS);
  for (const [label, lead] of ahead.entries()) {
    const [red, green, blue] = theme.channels(`class${label}`);
    for (let cell = 0; cell < lead.length; cell++) {
      if (!(lead[cell] > 0)) continue;
      image.data[4 * cell] = red;
      image.data[4 * cell + 1] = green;
      image.data[4 * cell + 2] = blue;
      image.data[4 * cell + 3] = 135 * (sigmoid(lead[cell]) - 0.5);
    }
  }
  shade.getContext("2d")?.putImageData(image, 0, 0);
  const { left, top, width, height } = box;
  context.drawImage(shade, 0.5, 0.5, COLUMNS - 1, ROWS - 1, left, top, width, height);
}

/** Two features and classes: the boundary over shaded probability. @type {PanelKind} */
export const regions = {
  draw(painter, now, spec) {
    const { model, scene } = now;
    const { places, rows } = gridOf(model, painter.projection.ranges);
    const threshold = now.probe ? now.threshold : 0.5;
    /** A network's take long enough to be worth keeping. @param {Model} own @param {Numbers} theta @param {number | string} whose */
    const latestLeads = (own, theta, whose) => {
      const grid = gridOf(own, painter.projection.ranges).rows;
      return memoized(own, `leads ${whose}`, [grid, theta, threshold], () =>
        leads(own, grid, theta, threshold),
      );
    };
    const ahead = hasSubject(now) ? latestLeads(model, subject(now, spec), "subject") : [];
    /** @param {Float64Array[]} fields */
    const boundary = (fields) => fields.slice(1).flatMap((field) => zeroCrossings(places, field));

    if (hasSubject(now))
      drawShading(painter, threshold === 0.5 ? ahead : leads(model, rows, subject(now, spec), 0.5));
    // Earlier boundaries of several classes, or curved ones, would tangle with the points.
    if (spec.refits || (isLinear(model) && model.outputs === 1 && model.terms.length <= 2))
      drawEarlierFits(painter, now, spec, (theta) => boundary(leads(model, rows, theta, 0.5)));
    if (model.outputs === 1 && !spec.exact && now.showsOptimum) {
      // Dashes restart on every segment, so the line is dashed by leaving cells out.
      const dashes = boundary(leads(model, rows, scene.optimum.theta, 0.5)).filter(([from]) => {
        const [x, y] = painter.pixel(from);
        return Math.floor(x / 7 + y / 9) % 2 === 0;
      });
      painter.lines(dashes, { color: "optimum" });
    }
    if (spec.exact && now.runners.length)
      painter.lines(boundary(leads(model, rows, now.theta, 0.5)), { color: "current", width: 1.2 });
    drawPoints(painter, now, now.points.x);
    for (const [i, { theta, model: own, color, letter }] of companions(now, spec).entries()) {
      const segments = boundary(latestLeads(own, theta, i));
      painter.lines(segments, { color, width: letter || now.runners.length > 6 ? 1.4 : 2.2 });
      if (letter && segments.length) painter.tag(letter, color, segments[segments.length >> 2][0]);
    }
    if (hasSubject(now))
      painter.lines(boundary(ahead), { color: spec.exact ? "optimum" : "current", width: 2.5 });
    if (now.probe) drawProbe(painter, now.probe);
  },
  cursor: toolCursor,
  press(pixel, projection, stage, spec) {
    if (spec.probes) return dragProbe(stage, projection, pixel);
    const { points } = stage.now;
    return editPoint(stage, projection, pixel, points.x, (to, point) => [
      ...aimedAt(projection, to),
      point < 0 ? stage.brush : points.y[point],
    ]);
  },
};

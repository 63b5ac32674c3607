import { memoized } from "../decode.js";
import { figure } from "../dom.js";
import { drawEarlierFits } from "../fan.js";
import {
  aimed,
  evenly,
  expand,
  inUserUnits,
  isLinear,
  logit,
  predict,
  probabilities,
  scoreOf,
  sigmoid,
} from "../model.js";
import {
  companions,
  drawPoints,
  drawProbe,
  expandedPoints,
  hasSubject,
  nearestPlace,
  subject,
} from "../points.js";
import { aimedAt, dragLine, dragProbe, editPoint, HANDLES, toolCursor } from "../tools.js";

/** @typedef {import("../painter.js").Painter} Painter */

const DASHED = [6, 5];
const MOST_RESIDUALS = 400;
const PARAMETERS_IN_A_LINE = 4;

/** @param {Painter} painter @param {Numbers[]} places @param {Numbers[]} fitted @param {string} color */
function drawResiduals(painter, places, fitted, color) {
  if (places.length > MOST_RESIDUALS) return;
  painter.lines(
    places.map((place, i) => [place, fitted[i]]),
    { color, width: 1, alpha: 0.4 },
    0,
  );
}

/** Each residual as the square that the cost adds up. @param {Painter} painter @param {Numbers[]} places @param {Numbers[]} fitted */
function drawSquares(painter, places, fitted) {
  const { context } = painter;
  context.beginPath();
  for (const [i, place] of places.entries()) {
    const [[x, y], [, onLine]] = [painter.pixel(place), painter.pixel(fitted[i])];
    const side = Math.min(Math.abs(onLine - y), 2000);
    context.rect(x, onLine > y ? y : y - side, side, side);
  }
  painter.fill("current", 0.12);
  painter.stroke({ color: "current", width: 0.7, alpha: 0.4 });
}

/** Those that the fit misses by more than δ. @param {Painter} painter @param {Moment} now @param {PanelSpec} spec @param {Numbers[]} places */
function markWildRows(painter, now, spec, places) {
  if (!spec.beyond) return;
  const [rows, theta] = [expandedPoints(now), subject(now, spec)];
  const wild = places.filter(
    (_, i) => Math.abs(scoreOf(now.model, rows[i], theta) - now.points.y[i]) > spec.beyond,
  );
  painter.marks(wild, { color: "danger", radius: places.length > 400 ? 3.5 : 7.5, hollow: true });
}

/** @param {PanelSpec} spec */
const colorOf = (spec) => (spec.exact ? "optimum" : "current");

/** With many classes, each gets a strip of its own along the bottom. @param {Moment} now */
const curvePlaces = ({ model, points }) =>
  points.x.map(([x], i) => [
    x,
    model.outputs > 1 ? -0.02 - (0.05 * points.y[i]) / model.outputs : points.y[i],
  ]);

/** A link that is one function of the score is named. @param {Model} model @param {string} sum */
function equationOf({ link }, sum) {
  if (link === "z") return `ŷ = ${sum}`;
  return link.length === 2 && link[1] === "z" ? `ŷ = ${link[0]}(${sum})` : `θᵀx = ${sum}`;
}

/** In whichever corner has fewer points. @param {Painter} painter @param {Moment} now @param {Numbers} theta */
function readParameters(painter, { model, points }, theta) {
  const names = model.curve?.names ?? [];
  const words = inUserUnits(model, theta).map(
    // A year or a date needs more digits.
    (value, j) => `${names[j]} = ${figure(value, Math.abs(value) < 1000 ? 4 : 5)}`,
  );
  const high = points.x
    .map(([x], i) => painter.projection.unit([x, points.y[i]]))
    .filter(([, up]) => up > 0.75);
  const onTheLeft = high.filter(([across]) => across < 0.5).length;
  for (let line = 0; words.length; line++) {
    const text = words.splice(0, PARAMETERS_IN_A_LINE).join(",  ");
    painter.readout(text, "current", 2 * onTheLeft <= high.length, line);
  }
}

/** One feature: a line, a polynomial, or the probability of each class. @type {PanelKind} */
export const curve = {
  draw(painter, now, spec) {
    const { model, scene } = now;
    const [across] = painter.projection.ranges;
    const isAllLinear = [model, ...companions(now, spec).map((one) => one.model)].every(isLinear);
    const straight = model.terms.length <= 1 && model.link === "z" && isAllLinear;
    const count = straight ? 2 : model.curve && now.runners.length < 7 ? 600 : 240;
    const span = spec.span ?? across;
    const xs = spec.isLog ? evenly(span.map(Math.log), count).map(Math.exp) : evenly(span, count);
    /** @param {Numbers} theta @param {number} x */
    const height = (theta, x, label = 1, own = model) =>
      model.classes.length
        ? probabilities(own, expand(own, [x]), theta)[label]
        : predict(own, expand(own, [x]), theta);
    /** @param {Numbers} theta */
    const along = (theta, label = 1, own = model) =>
      xs.map((x) => [x, height(theta, x, label, own)]);
    const [theta, rows] = [subject(now, spec), curvePlaces(now)];
    const places = spec.isLog ? rows.map(([x, y]) => [Math.max(x, span[0]), y]) : rows;

    const labels = model.outputs > 1 ? [...model.classes.keys()] : [1];
    const drawCompanions = () => {
      for (const { theta: own, model: its, color, letter } of companions(now, spec)) {
        painter.lines(
          labels.map((label) => along(own, label, its)),
          { color, width: letter ? 1.6 : 2.2 },
        );
        const seen = evenly(across, 12).map((x) => [x, height(own, x, 1, its)]);
        if (letter)
          painter.tag(
            letter,
            color,
            seen.findLast((point) => painter.shows(point, -0.04)) ?? seen[0],
          );
      }
    };
    if (!hasSubject(now)) {
      drawPoints(painter, now, places);
      if (now.showsOptimum && model.outputs === 1)
        painter.line(along(scene.optimum.theta), { color: "optimum", dash: DASHED });
      drawCompanions();
      return;
    }
    if (model.outputs === 1 || spec.refits)
      drawEarlierFits(painter, now, spec, (own) => labels.map((label) => along(own, label)));
    drawCompanions();
    if (model.outputs > 1) {
      drawPoints(painter, now, places);
      for (const label of model.classes.keys())
        painter.line(along(theta, label), { color: `class${label}`, width: 2.5 });
      return;
    }
    const fitted = rows.map(([x], i) => [places[i][0], height(theta, x)]);
    if (now.tool === "hand") drawSquares(painter, places, fitted);
    else if (!model.classes.length && !spec.refits)
      drawResiduals(painter, places, fitted, colorOf(spec));
    drawPoints(painter, now, places);
    markWildRows(painter, now, spec, places);
    if (spec.rival) painter.line(along(spec.rival), { color: "held", width: 2.5, dash: [3, 4] });
    if (spec.exact && now.runners.length)
      painter.line(along(now.theta), { color: "current", width: 1.5, alpha: 0.8 });
    if (!spec.exact && now.showsOptimum)
      painter.line(along(scene.optimum.theta), { color: "optimum", dash: DASHED });
    const line = along(theta);
    painter.line(line, { color: colorOf(spec), width: 3 });
    const middle = straight ? (across[0] + across[1]) / 2 : xs[count / 2];
    const [low, high] = painter.projection.ranges[1];
    if (line.every(([, y]) => y < low) || line.every(([, y]) => y > high)) {
      painter.pointer([middle, height(theta, middle)], colorOf(spec));
    }

    if (model.curve) readParameters(painter, now, theta);
    else if (
      isLinear(model) &&
      model.terms.length === 1 &&
      model.terms[0].length === 1 &&
      !model.classes.length
    ) {
      const [slope, intercept = 0] = inUserUnits(model, theta).toReversed();
      const sum = `${figure(intercept, 5)} ${slope < 0 ? "−" : "+"} ${figure(Math.abs(slope), 5)} x`;
      painter.readout(
        equationOf(model, sum),
        spec.exact ? "good" : "current",
        height(scene.optimum.theta, across[0]) < (low + high) / 2,
      );
    }
    if (now.tool === "hand") {
      const handles = HANDLES.map((share) => across[0] + share * (across[1] - across[0]));
      const held = handles.map((x) => [x, Math.min(Math.max(height(theta, x), low), high)]);
      painter.marks(held, { color: "current", radius: 8, halo: true });
    }
    if (now.probe) {
      const heights = along(theta).map(([, p]) => p >= now.threshold);
      const crossings = xs.filter((_, i) => i > 0 && heights[i] !== heights[i - 1]);
      const level = across.map((x) => [x, now.threshold]);
      painter.lines(
        [
          level,
          ...crossings.map((x) => [
            [x, -1],
            [x, 2],
          ]),
        ],
        { color: "ink", width: 1.3, dash: DASHED },
      );
      drawProbe(painter, [now.probe[0], height(theta, now.probe[0])]);
    }
  },
  cursor: toolCursor,
  press(pixel, projection, stage, spec) {
    const { now } = stage;
    if (spec.probes) return dragProbe(stage, projection, pixel);
    if (now.tool === "hand") return dragLine(stage, projection, pixel);
    return editPoint(stage, projection, pixel, curvePlaces(now), (to, point) => {
      const [x, y] = aimedAt(projection, to);
      if (now.model.outputs > 1) return [x, point < 0 ? stage.brush : now.points.y[point]];
      return [x, now.model.classes.length ? Number(y > 0.5) : y];
    });
  },
};

/** @param {Moment} now */
const solidPlaces = ({ points }) => points.x.map(([a, b], i) => [a, b, points.y[i]]);

/**
 * A formula is drawn only as far as the rows go, since it may have a pole just beyond.
 * @param {Moment} now @param {Numbers} theta @param {Projection} projection @param {number} count
 */
function sheet({ model, points }, theta, { ranges }, count) {
  const [across, along] = [0, 1].map((j) => {
    const cells = points.x.map((row) => row[j]);
    return model.curve ? [Math.min(...cells), Math.max(...cells)] : ranges[j];
  });
  return evenly(along, count).map((b) =>
    evenly(across, count).map((a) => [a, b, predict(model, expand(model, [a, b]), theta)]),
  );
}

/** Two features and a number: the fitted sheet among the points. @type {PanelKind} */
export const plane = {
  draw(painter, now, spec) {
    const [theta, places, color] = [subject(now, spec), solidPlaces(now), colorOf(spec)];
    for (const { theta: own, model, color: ink, letter } of companions(now, spec)) {
      const mesh = sheet({ ...now, model }, own, painter.projection, 9);
      const sides = [0, 8].flatMap((j) => [mesh[j], mesh.map((row) => row[j])]);
      painter.lines(sides, { color: ink, width: 1.6 });
      if (letter) painter.tag(letter, ink, mesh[0][4]);
    }
    if (!hasSubject(now)) {
      drawPoints(painter, now, places);
      return;
    }
    const fitted = expandedPoints(now).map((row, i) => [
      places[i][0],
      places[i][1],
      predict(now.model, row, theta),
    ]);
    const curved = !isLinear(now.model) || now.model.terms.length > 2 || now.model.link !== "z";
    const rows = sheet(now, theta, painter.projection, curved ? 25 : 7);
    const columns = rows.map((_, j) => rows.map((row) => row[j]));
    const last = rows.length - 1;
    const rim = [rows[0][0], rows[0][last], rows[last][last], rows[last][0]];
    if (!curved && rim.every((corner) => painter.shows(corner))) painter.polygon(rim, color, 0.13);
    const wires = [...rows, ...columns].filter((_, i) => !curved || (i % rows.length) % 2 === 0);
    painter.lines(wires, { color, width: 1, alpha: 0.7 });
    drawResiduals(painter, places, fitted, "data");
    drawPoints(painter, now, places);
    markWildRows(painter, now, spec, places);
    const middle = rows[last / 2][last / 2];
    if (!painter.shows(middle)) painter.pointer(middle, color);
  },
  cursor: toolCursor,
  /** A screen has no depth: a point moves up and down, and a new one starts on the sheet. */
  press(pixel, projection, stage, spec) {
    const { now } = stage;
    const places = solidPlaces(now);
    const onSheet = sheet(now, subject(now, spec), projection, 60).flat();
    const fresh = onSheet[nearestPlace(onSheet, projection, pixel)];
    return editPoint(stage, projection, pixel, places, (to, point) => {
      const [a, b] =
        point < 0 ? fresh.map((value, i) => aimed(value, projection.ranges[i])) : places[point];
      const column = evenly(projection.ranges[2], 400).map((height) => [a, b, height]);
      return [a, b, aimed(column[nearestPlace(column, projection, to)][2], projection.ranges[2])];
    });
  },
};

/** Many features and a number. @type {PanelKind} */
export const predicted = {
  draw(painter, now, spec) {
    /** @param {Numbers} theta */
    const placesOf = (theta, model = now.model, color = "") =>
      memoized(model, `predicted ${color}`, [theta, now.points], () =>
        expandedPoints({ ...now, model }).map((row, i) => [
          now.points.y[i],
          predict(model, row, theta),
        ]),
      );
    for (const { theta, model, color, letter } of companions(now, spec)) {
      const own = placesOf(theta, model, color);
      painter.marks(own, { color, radius: 2.2, alpha: 0.55 });
      if (letter) painter.tag(letter, color, own[0]);
    }
    if (!hasSubject(now)) return;
    const places = placesOf(subject(now, spec));
    drawResiduals(
      painter,
      places,
      places.map(([actual]) => [actual, actual]),
      colorOf(spec),
    );
    painter.line(
      painter.projection.ranges[0].map((value) => [value, value]),
      { color: "muted", width: 1.5, dash: DASHED },
    );
    drawPoints(painter, now, places);
    markWildRows(painter, now, spec, places);
    if (!places.some((place) => painter.shows(place))) painter.pointer(places[0], colorOf(spec));
  },
};

/**
 * Each row at its log-odds. Rows beyond the axis are held at its edge, not lost.
 * @param {Moment} now @param {Numbers} theta @param {Projection} projection
 */
export function oddsPlaces(now, theta, { ranges: [[low, high]] }) {
  const { model, points } = now;
  return expandedPoints(now).map((row, i) => {
    const own = model.outputs > 1 ? probabilities(model, row, theta)[points.y[i]] : 0;
    const [z, height] =
      model.outputs > 1 ? [logit(own), own] : [scoreOf(model, row, theta), points.y[i]];
    return [Math.min(Math.max(z, 0.99 * low), 0.99 * high), height];
  });
}

/** Many features and classes. @type {PanelKind} */
export const odds = {
  draw(painter, now, spec) {
    const scores = evenly(painter.projection.ranges[0], 120);
    painter.line(
      scores.map((z) => [z, sigmoid(z)]),
      { color: colorOf(spec), width: 2.5 },
    );
    for (const { theta, model, color, letter } of companions(now, spec)) {
      const own = oddsPlaces({ ...now, model }, theta, painter.projection).map(([z, p]) => [
        z,
        p + 0.04,
      ]);
      painter.marks(own, { color, radius: 1.8, alpha: 0.55 });
      if (letter) painter.tag(letter, color, own[0]);
    }
    if (hasSubject(now))
      drawPoints(painter, now, oddsPlaces(now, subject(now, spec), painter.projection));
  },
};

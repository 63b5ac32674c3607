// Working on the fit view with the pointer: editing points, fitting by hand, asking about a point.

import { figure } from "./dom.js";
import { aimed, expand, probabilities, score } from "./model.js";
import { expandedPoints, nearestPlace } from "./points.js";

const GRAB_REACH = 11; // pixels
const LABELS = { edit: "Edit points", hand: "Fit by hand" };
/** Where the handles of a hand-fitted line sit across the view. */
export const HANDLES = [0.15, 0.85];

/** @param {Stage} stage @param {string | null} tool */
function chooseTool(stage, tool) {
  Object.assign(stage, { tool, brush: 0, isOptimumRevealed: false });
  if (tool === "edit") stage.playhead.finish();
  if (tool !== "hand") return;
  stage.playhead.seek(0);
  bringLineIntoView(stage);
}

/** The edits that Python has answered. @param {Stage} stage */
const editsOf = ({ scene }) => scene.edits ?? [];

/** @param {Stage} stage @param {string[]} tools @returns {Action[]} */
export function toolButtons(stage, tools) {
  return tools.map((tool) => ({
    label: LABELS[/** @type {keyof typeof LABELS} */ (tool)],
    pressed: stage.tool === tool,
    run: () => chooseTool(stage, stage.tool === tool ? null : tool),
  }));
}

/** What the banner says in place of the verdict, if anything. @param {Stage} stage @returns {Banner | null} */
export function toolBanner(stage) {
  const { now } = stage;
  if (now.tool === "hand") return handBanner(stage);
  if (now.tool === "edit") return editBanner(stage);
  return now.probe ? probeBanner(now, now.probe) : null;
}

/** @param {Stage} stage @returns {Banner} */
function handBanner(stage) {
  const { scene, runners, showsOptimum } = stage.now;
  const least = showsOptimum
    ? `the least possible is ${figure(scene.optimum.cost)}`
    : "drag it to shrink the squares";
  const reveal = () => (stage.isOptimumRevealed = true);
  const descend = () => {
    chooseTool(stage, null);
    stage.playhead.replay();
  };
  return {
    kind: "note",
    headline: `Your line costs ${figure(runners[0].trace.costs[0])}`,
    reason: least,
    actions: [
      { label: "Reveal the optimum", run: reveal, disabled: showsOptimum },
      { label: "Descend from here", run: descend },
    ],
  };
}

/** @param {Stage} stage @returns {Banner} */
function editBanner(stage) {
  const { model, points } = stage.now;
  const needsClass = points.x[0].length === 2 || model.outputs > 1;
  const classes = (needsClass ? model.classes : []).map((label, index) => ({
    label: `Add ${label}`,
    pressed: stage.brush === index,
    run: () => (stage.brush = index),
  }));
  return {
    kind: "note",
    headline: "Editing",
    reason: "drag a point to move it, click it to remove it, or click elsewhere to add one",
    actions: [
      ...classes.slice(0, 6),
      {
        label: "Undo",
        run: () =>
          stage.input.edits.add(() => stage.input.commit("edits", editsOf(stage).slice(0, -1))),
        disabled: !editsOf(stage).length,
      },
      { label: "Done", run: () => chooseTool(stage, null) },
    ],
  };
}

/** @param {Moment} now @param {Numbers} probe @returns {Banner} */
function probeBanner({ scene, model, threshold }, probe) {
  const row = expand(model, probe);
  const [z, p] = [
    score(row, scene.optimum.theta),
    probabilities(model, row, scene.optimum.theta)[1],
  ];
  const where = (scene.featureNames ?? []).map((name, i) => `${name} = ${figure(probe[i])}`);
  // As many digits as it takes not to read as certain.
  const digits = Math.min(Math.ceil(-Math.log10(1 - p)) + 1, 12);
  const chance = 1 - p < 1e-11 ? "all but 1" : p ? figure(p, Math.max(digits, 3)) : "all but 0";
  const times = Math.exp(Math.abs(z));
  const longer = times > 1e300 ? "over 1e300" : figure(times, 3);
  const odds = z >= 0 ? `${longer} to 1` : `1 to ${longer}`;
  return {
    kind: "note",
    headline: `At ${where.join(", ")}${probe.length > where.length ? ", …" : ""}`,
    reason:
      `the log-odds are ${figure(z, 3)}, so the odds are ${odds} and the probability is ${chance}; ` +
      `at a threshold of ${threshold} it is called “${model.classes[Number(p >= threshold)]}”`,
    actions: [],
  };
}

/** A point with the nearest target that the model takes. @param {number[]} values @param {Model} model */
function allowed(values, { targets }) {
  if (!targets) return values;
  const target = Math.max(values[values.length - 1], targets.least);
  return values.with(-1, targets.areWhole ? Math.round(target) : target);
}

/**
 * Moves the point under the pointer, or adds one; a click on a point removes it.
 * @param {Stage} stage @param {Projection} projection @param {number[]} pixel @param {Numbers[]} places
 * @param {(pixel: number[], point: number) => number[]} valuesAt features and target; point is −1 for a new one
 * @returns {Drag | null}
 */
export function editPoint(stage, projection, pixel, places, valuesAt) {
  const [{ model, points }, earlier] = [stage.now, editsOf(stage)];
  const point = nearestPlace(places, projection, pixel, GRAB_REACH);
  const onlyMoves = stage.tool !== "edit";
  if (onlyMoves && point < 0) return null;
  const row = point < 0 ? model.rows : points.rows[point];
  const allowedAt = (/** @type {number[]} */ place) => allowed(valuesAt(place, point), model);
  /** @type {Edit[]} */
  let edits = [...earlier, [row, point < 0 ? allowedAt(pixel) : []]];
  if (point < 0) stage.input.drag("edits", edits);
  return {
    move(to) {
      edits = [...earlier, [row, allowedAt(to)]];
      stage.input.drag("edits", edits);
    },
    drop(moved) {
      if (moved || !onlyMoves) stage.input.commit("edits", edits);
    },
  };
}

/** The points with the edit that is being dragged, before Python has answered. @param {Points} points @param {Edit} edit */
export function withEdit(points, [row, values]) {
  if (!values.length) return points;
  const found = Array.from(points.rows).indexOf(row);
  const at = found < 0 ? points.rows.length : found;
  /** @template T @param {ArrayLike<T>} column @param {T} value */
  const put = (column, value) => Array.from(column).toSpliced(at, 1, value);
  return {
    x: put(points.x, values.slice(0, -1)),
    y: put(points.y, values[values.length - 1]),
    rows: put(points.rows, row),
    held: put(points.held, points.held[at] ?? 0),
    repeats: put(points.repeats, 1),
  };
}

/** A line that is out of sight cannot be taken hold of: lay it flat through the data. @param {Stage} stage */
function bringLineIntoView(stage) {
  const { start, points } = stage.now;
  const heights = Array.from(points.y);
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  if (!start) return;
  const fitted = expandedPoints(stage.now).map((row) => score(row, start));
  if (fitted.some((height) => height >= low && height <= high)) return;
  stage.input.commit("start", [aimed((low + high) / 2, [low, high]), 0]);
}

/** Near a handle the line pivots on the other; between them it slides. @param {Stage} stage @param {Projection} projection @param {number[]} pixel @returns {Drag} */
export function dragLine(stage, projection, pixel) {
  const { model, theta } = stage.now;
  const [[left, right], heights] = projection.ranges;
  const rows = HANDLES.map((share) => expand(model, [left + share * (right - left)]));
  const before = rows.map((row) => Math.min(Math.max(score(row, theta), heights[0]), heights[1]));
  const grabbed = projection.data(pixel);
  const share = (grabbed[0] - left) / (right - left);
  const moves = [share < 0.62, share > 0.38];
  let start = Array.from(theta);
  return {
    move(to) {
      const lift = projection.data(to)[1] - grabbed[1];
      const ends = before.map((height, i) => height + (moves[i] ? lift : 0));
      const slope = (ends[1] - ends[0]) / (rows[1][1] - rows[0][1]);
      start = [ends[0] - slope * rows[0][1], slope].map((value) => Number(value.toPrecision(12)));
      stage.input.drag("start", start);
    },
    drop: () => stage.input.commit("start", start),
  };
}

/** @param {Stage} stage @param {Projection} projection @param {number[]} pixel @returns {Drag} */
export function dragProbe(stage, projection, pixel) {
  const features = stage.now.points.x[0].length;
  /** @type {number[]} */
  let probe = [];
  const move = (/** @type {number[]} */ to) => {
    probe = aimedAt(projection, to).slice(0, features);
    stage.input.drag("probe", probe);
  };
  move(pixel);
  return { move, drop: () => stage.input.commit("probe", probe) };
}

/** The finished run follows the drag, and then plays. @param {Stage} stage @param {number[]} pixel @param {(pixel: number[]) => number[]} startAt @returns {Drag} */
export function dragStart(stage, pixel, startAt) {
  /** @type {number[]} */
  let start = [];
  const move = (/** @type {number[]} */ to) => {
    start = startAt(to);
    stage.input.drag("start", start);
  };
  stage.playhead.finish();
  move(pixel);
  return {
    move,
    drop() {
      stage.replaysOnAnswer = true;
      stage.input.commit("start", start);
    },
  };
}

/** @param {Projection} projection @param {number[]} pixel */
export const aimedAt = (projection, pixel) =>
  projection.data(pixel).map((value, i) => aimed(value, projection.ranges[i]));

/** @param {Moment} now @param {PanelSpec} spec */
export const toolCursor = (now, spec) =>
  now.tool === "hand"
    ? "ns-resize"
    : now.tool || spec.probes
      ? "crosshair"
      : spec.movesPoints
        ? "grab"
        : null;

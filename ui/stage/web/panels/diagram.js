import { element, figure, iconButton, refill } from "../dom.js";
import { layersOf } from "../network.js";
import { drawUnit, isDead, write } from "../unit-squares.js";

// In sizes of type.
const [ROOM_FOR_BUTTONS, LARGEST_TILE, CLOSE_UP] = [3.4, 5.5, 8];
const WIDTHS = [0.15, 0.4, 0.8, 1.3, 2, 3, 4.5]; // the weights at which an edge is drawn heavier
const MOST_GAIN = 6;

/** @typedef {import("../unit-squares.js").Unit} Unit */
/** @typedef {{from: Unit, to: Unit, weight: number}} Edge */

/** The drawn units, by column. @param {Painter} painter @param {PanelSpec} spec */
function unitsOf({ projection: { box }, font }, spec) {
  /** @type {number[][]} */
  const drawn = spec.columns;
  const top = box.top + ROOM_FOR_BUTTONS * font.size;
  const footLines = Number(spec.hasZeros) + Number(spec.undrawn.some(Boolean));
  const height = box.top + box.height - top - (footLines + 0.5) * 1.2 * font.size;
  const across = box.width / drawn.length;
  const most = Math.max(...drawn.map(({ length }) => length));
  const size = Math.min((0.8 * height) / most, 0.5 * across, LARGEST_TILE * font.size);
  const width = spec.walk ? Math.min(1.75 * size, 0.7 * across) : size;
  return drawn.map((units, column) => {
    const isNamed = column === 0 || column === drawn.length - 1;
    const pitch = Math.min(height / units.length, 1.35 * size + (isNamed ? 1.6 * font.size : 0));
    return units.map((_, index) => ({
      column,
      index,
      width,
      size,
      x: box.left + (column + 0.5) * across,
      y: top + height / 2 + (index - (units.length - 1) / 2) * pitch,
    }));
  });
}

/** It reaches a little past the square, so that there is no gap in a full column. @param {Unit} unit @param {number[]} pixel */
const isAt = ({ x, y, width, size }, pixel) =>
  Math.abs(x - pixel[0]) < 0.63 * width && Math.abs(y - pixel[1]) < 0.63 * size;

/** @param {Unit[][]} columns @param {number[][][]} layers @param {PanelSpec} spec @returns {Edge[]} */
function edgesOf(columns, layers, spec) {
  return layers.flatMap((weights, layer) =>
    columns[layer + 1].flatMap((to) =>
      columns[layer].map((from) => ({
        from,
        to,
        weight: weights[to.index][1 + spec.columns[layer][from.index]],
      })),
    ),
  );
}

/** Wide layers end with small weights, which would all be drawn as hairs. @param {Numbers} end */
function gainOf(end) {
  let largest = 0;
  for (const weight of end) largest = Math.max(largest, Math.abs(weight));
  return Math.min(Math.max(WIDTHS[WIDTHS.length - 1] / largest, 1), MOST_GAIN);
}

/** @param {number} weight */
const colorOf = (weight) => (weight > 0 ? "positive" : weight < 0 ? "negative" : "muted");

/** Edges of a like weight share one stroke. @param {Painter} painter @param {Edge[]} edges @param {number} gain @param {Unit[]} dead */
function drawEdges(painter, edges, gain, dead) {
  /** @type {Map<string, Edge[]>} */
  const groups = new Map();
  for (const edge of edges.filter(({ weight }) => weight !== 0)) {
    const isIdle = dead.includes(edge.from) || dead.includes(edge.to);
    const grade = WIDTHS.filter((least) => gain * Math.abs(edge.weight) >= least).length;
    const name = isIdle ? "0 rule" : `${grade} ${colorOf(edge.weight)}`;
    groups.set(name, [...(groups.get(name) ?? []), edge]);
  }
  const { context } = painter;
  for (const name of [...groups.keys()].sort()) {
    const [grade, color] = name.split(" ");
    context.beginPath();
    for (const { from, to } of groups.get(name) ?? []) {
      context.moveTo(from.x + from.width / 2, from.y);
      context.lineTo(to.x - to.width / 2, to.y);
    }
    painter.stroke({
      color,
      width: 0.5 + 0.36 * Number(grade),
      alpha: 0.22 + 0.075 * Number(grade),
    });
  }
}

/** @param {PanelSpec} spec @param {Unit} unit @returns {string} */
const nameOf = (spec, { column, index }) => spec.unitNames[column][index];

/** Below an input or an output. @param {Painter} painter @param {PanelSpec} spec @param {Unit[]} units of one column */
function drawNames(painter, spec, units) {
  const { font, projection } = painter;
  const room = (0.98 * projection.box.width) / spec.columns.length;
  const gap = units.length > 1 ? units[1].y - units[0].y - units[0].size : font.size + 1;
  const type = Math.max(Math.min(font.size - 1, gap - 1), 8);
  for (const unit of units) {
    const place = { x: unit.x, y: unit.y + unit.size / 2 + 0.95 * type };
    write(painter, nameOf(spec, unit), place, room, "ink", type, true);
  }
}

/** Some units, and the edges between them, which it returns. @param {Painter} painter @param {Moment} now @param {PanelSpec} spec @param {Unit[][]} columns @param {Unit} [large] */
function drawNetwork(painter, now, spec, columns, large) {
  const edges = edgesOf(columns, layersOf(spec.shapes, now.theta), spec);
  const dead = columns.flat().filter((unit) => isDead(now, spec, unit));
  drawEdges(painter, edges, gainOf(now.scene.optimum.theta), dead);
  for (const unit of columns.flat()) drawUnit(painter, now, spec, unit, unit === large);
  for (const units of [columns[0], columns[columns.length - 1]])
    if (units[0] !== large) drawNames(painter, spec, units);
  return edges;
}

/** Under each column that is cut short. @param {Painter} painter @param {PanelSpec} spec @param {Unit[][]} columns */
function countUndrawn(painter, spec, columns) {
  const { font, projection } = painter;
  const room = projection.box.width / columns.length;
  const y = Math.max(...columns.flat().map((unit) => unit.y + unit.size / 2)) + 1.5 * font.size;
  for (const [column, [{ x }]] of columns.entries()) {
    if (!spec.undrawn[column]) continue;
    const text = `+${figure(spec.undrawn[column])}${room > 5 * font.size ? " more" : ""}`;
    write(painter, text, { x, y }, room, "muted", font.size - 1);
  }
}

/** @param {Painter} painter @param {number[][][]} layers */
function countZeros(painter, layers) {
  const weights = layers.flat().flatMap((unit) => unit.slice(1));
  const zeros = weights.filter((weight) => weight === 0).length;
  const { left, top, height } = painter.projection.box;
  painter.label(`${figure(zeros, 6)} of ${figure(weights.length, 6)} edges are exactly 0`, [
    left - 6,
    top + height,
  ]);
}

/** @param {Painter} painter @param {PanelSpec} spec @param {Unit} unit @returns {Unit} */
function enlarged({ font, projection: { box } }, spec, unit) {
  if (spec.walk) return unit;
  const room = (1.05 * box.width) / spec.columns.length;
  const size = Math.max(Math.min(CLOSE_UP * font.size, room), 1.4 * unit.size);
  const [half, top] = [size / 2 + 2, box.top + ROOM_FOR_BUTTONS * font.size];
  const x = Math.min(Math.max(unit.x, box.left + half), box.left + box.width - half);
  const y = Math.min(Math.max(unit.y, top + half), box.top + box.height - half - 2.4 * font.size);
  return { ...unit, x, y, size, width: size };
}

/** One unit and its neighbours, with the weights between them, over the faded rest. @param {Painter} painter @param {Moment} now @param {PanelSpec} spec @param {Unit[][]} columns @param {Unit} chosen */
function drawCloseUp(painter, now, spec, columns, chosen) {
  const {
    context,
    font,
    projection: { box },
  } = painter;
  context.beginPath();
  context.rect(box.left, box.top, box.width, box.height);
  painter.fill("paper", 0.88);
  const unit = enlarged(painter, spec, chosen);
  const near = columns.map((units, column) => {
    if (column === unit.column) return [unit];
    return Math.abs(column - unit.column) === 1 ? units : [];
  });
  for (const { from, to, weight } of drawNetwork(painter, now, spec, near, unit)) {
    const [{ x, y, width }, side] = to === unit ? [from, -1] : [to, 1];
    const place = [x + side * (width / 2 - 3), y + 0.35 * font.size];
    painter.label(figure(weight, 2), place, colorOf(weight), side < 0 ? "left" : "right");
  }
  const bias = layersOf(spec.shapes, now.theta)[unit.column - 1]?.[unit.index][0];
  const title = nameOf(spec, unit) + (bias === undefined ? "" : `, bias ${figure(bias, 2)}`);
  const below = unit.y + unit.size / 2 + 1.05 * font.size;
  write(painter, title, { x: unit.x, y: below }, box.width, "ink", font.size, true);
  if (spec.walk) return; // its caption has the units
  const foot = { x: box.left + box.width / 2, y: box.top + box.height - 3 };
  write(painter, spec.units, foot, box.width, "muted", 0.85 * font.size, true);
}

/** The heading of a column, with its buttons. @param {PanelSpec} spec @param {number} column @param {Stage} stage */
function headingOf(spec, column, stage) {
  const units = column ? spec.shapes[column - 1][0] : spec.shapes[0][1] - 1;
  const noun = column === 0 ? "input" : column === spec.shapes.length ? "output" : "unit";
  const buttons = (spec.unitButtons?.[column - 1] ?? []).map(
    (/** @type {Action} */ action, /** @type {number} */ i) =>
      Object.assign(
        iconButton(i ? "more" : "fewer", action.label, () => stage.perform(action)),
        { disabled: Boolean(action.disabled) },
      ),
  );
  const words = element(
    "span",
    {},
    figure(units),
    element("i", {}, ` ${noun}${units > 1 ? "s" : ""}`),
  );
  return element("div", {}, element("div", {}, ...buttons), words);
}

/** A network's units, each with what it computes, and its weights as edges. @type {PanelKind} */
export const diagram = {
  overlay(node, spec, stage) {
    node.classList.toggle("crowded", spec.columns.length > 5);
    refill(node, [spec.shapes, spec.unitButtons], () =>
      [...spec.columns.keys()].map((column) => headingOf(spec, column, stage)),
    );
  },

  followsPointer: true,

  draw(painter, now, spec, pointer) {
    const columns = unitsOf(painter, spec);
    drawNetwork(painter, now, spec, columns);
    countUndrawn(painter, spec, columns);
    if (spec.hasZeros) countZeros(painter, layersOf(spec.shapes, now.theta));
    const chosen = pointer && columns.flat().find((unit) => isAt(unit, pointer));
    if (chosen) drawCloseUp(painter, now, spec, columns, chosen);
  },
};

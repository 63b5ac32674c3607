import { open } from "../decode.js";
import { element, figure, iconButton, refill } from "../dom.js";
import { byLayer, layersOf, walkAt } from "../network.js";
import { SIDE, shadingOf, unitMaps } from "../unit-maps.js";

const ROOM_FOR_BUTTONS = 3.4; // in sizes of type
const LARGEST_TILE = 5.5;
const WIDTHS = [0.15, 0.4, 0.8, 1.3, 2, 3, 4.5]; // the weights at which an edge is drawn heavier
const MOST_GAIN = 6;
const sheet = document.createElement("canvas");

/** @typedef {{x: number, y: number}} Place */

/** The middle of each column, as a share of the width. @param {PanelSpec} spec */
const sharesOf = ({ columns }) =>
  columns.map((/** @type {unknown} */ _, /** @type {number} */ i) => (i + 0.5) / columns.length);

/** The middle of each drawn unit, and the size of its square. @param {Painter} painter @param {PanelSpec} spec */
function placesOf({ projection: { box }, font }, spec) {
  /** @type {number[][]} */
  const columns = spec.columns;
  const top = box.top + ROOM_FOR_BUTTONS * font.size;
  const height = box.top + box.height - top - (spec.hasZeros ? 1.8 : 0.6) * font.size;
  const most = Math.max(...columns.map(({ length }) => length));
  const size = Math.min(
    (0.8 * height) / most,
    (0.5 * box.width) / columns.length,
    LARGEST_TILE * font.size,
  );
  const places = columns.map((units, column) => {
    const isNamed = column === 0 || column === columns.length - 1;
    const pitch = Math.min(height / units.length, 1.35 * size + (isNamed ? 1.6 * font.size : 0));
    const x = box.left + box.width * sharesOf(spec)[column];
    return units.map((_, i) => ({ x, y: top + height / 2 + (i - (units.length - 1) / 2) * pitch }));
  });
  return { places, size };
}

/** Edges of a like weight share one stroke. @param {Painter} painter @param {Place[][]} places @param {number} width @param {number[][][]} layers @param {PanelSpec} spec @param {number[][]} dead @param {number} gain */
function drawEdges(painter, places, width, layers, spec, dead, gain) {
  /** @type {Map<string, Place[][]>} */
  const groups = new Map();
  for (const [layer, units] of layers.entries()) {
    for (const [i, to] of places[layer + 1].entries()) {
      for (const [j, from] of places[layer].entries()) {
        const weight = units[i][1 + spec.columns[layer][j]];
        if (weight === 0) continue;
        const isIdle = dead[layer]?.[i] || dead[layer - 1]?.[j];
        const grade = WIDTHS.filter((least) => gain * Math.abs(weight) >= least).length;
        const name = isIdle ? "0 rule" : `${grade} ${weight > 0 ? "positive" : "negative"}`;
        groups.set(name, [...(groups.get(name) ?? []), [from, to]]);
      }
    }
  }
  const { context } = painter;
  for (const name of [...groups.keys()].sort()) {
    const [grade, color] = name.split(" ");
    context.beginPath();
    for (const [from, to] of groups.get(name) ?? []) {
      context.moveTo(from.x + width / 2, from.y);
      context.lineTo(to.x - width / 2, to.y);
    }
    painter.stroke({
      color,
      width: 0.5 + 0.36 * Number(grade),
      alpha: 0.22 + 0.075 * Number(grade),
    });
  }
}

/** @param {Painter} painter @param {Place} place @param {number} size @param {Float64Array} values @param {ReturnType<typeof shadingOf>} shading */
function drawMap({ context, theme }, { x, y }, size, values, { colors, share }) {
  const [image, channels] = [new ImageData(SIDE, SIDE), colors.map((name) => theme.channels(name))];
  for (let cell = 0; cell < values.length; cell++) {
    const own = share(values[cell]);
    const [red, green, blue] = channels[own > 0 ? 1 : 0];
    image.data[4 * cell] = red;
    image.data[4 * cell + 1] = green;
    image.data[4 * cell + 2] = blue;
    image.data[4 * cell + 3] = 190 * Math.abs(own);
  }
  if (sheet.width !== SIDE) Object.assign(sheet, { width: SIDE, height: SIDE });
  sheet.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(sheet, 0, 0, SIDE, SIDE, x - size / 2, y - size / 2, size, size);
}

/** Along the one input. @param {Painter} painter @param {Place} place @param {number} size @param {Float64Array} values @param {ReturnType<typeof shadingOf>} shading */
function drawCurve(painter, { x, y }, size, values, { share }, color = "ink") {
  const { context } = painter;
  context.beginPath();
  context.moveTo(x - size / 2, y);
  context.lineTo(x + size / 2, y);
  painter.stroke({ color: "rule", width: 0.7 });
  context.beginPath();
  for (const [i, value] of values.entries())
    context.lineTo(x + size * (i / (values.length - 1) - 0.5), y - 0.42 * size * share(value));
  painter.stroke({ color, width: 1.7 });
}

/** Centred, and cut to its room. @param {Painter} painter @param {string} text @param {Place} place @param {number} room */
function write(painter, text, { x, y }, room, color = "muted", size = 12, isBacked = false) {
  const { context, theme, font } = painter;
  context.font = `400 ${size}px ${font.family}`;
  let shown = text;
  for (
    let kept = Math.min(text.length, 60);
    kept > 2 && context.measureText(shown).width > room;
    kept--
  )
    shown = `${text.slice(0, Math.ceil(0.6 * kept) - 1)}…${text.slice(-Math.floor(0.4 * kept))}`;
  const { width } = context.measureText(shown);
  if (isBacked) {
    context.beginPath();
    context.rect(x - width / 2 - 1, y - 0.8 * size, width + 2, 1.05 * size);
    painter.fill("paper", 0.85);
  }
  context.fillStyle = theme.color(color);
  context.fillText(shown, x - width / 2, y);
}

/** A word in a unit's square. @param {Painter} painter @param {string} word @param {Place} place @param {number} size */
function writeIn(painter, word, { x, y }, size) {
  write(
    painter,
    word,
    { x, y: y + 0.11 * size },
    size,
    "muted",
    Math.min(0.34 * size, painter.font.size),
  );
}

/** One row's value, and below it the slope of that row's loss. @param {Painter} painter @param {Place} place @param {number} size @param {number} value @param {number} [slope] */
function drawNumbers(painter, { x, y }, size, value, slope) {
  const type = Math.min(painter.font.size + 1, 0.42 * size);
  const [room, isAlone] = [Number.POSITIVE_INFINITY, slope === undefined];
  write(
    painter,
    figure(value, 2),
    { x, y: y + (isAlone ? 0.35 : -0.15) * type },
    room,
    "ink",
    type,
  );
  if (slope !== undefined)
    write(painter, figure(slope, 2), { x, y: y + 0.9 * type }, room, "current", type);
}

/** @param {Painter} painter @param {Place[][]} places @param {number} size @param {PanelSpec} spec */
function drawNames(painter, places, size, spec) {
  const { font, projection } = painter;
  const room = (0.98 * projection.box.width) / places.length;
  for (const [own, names] of [
    [places[0], spec.inputNames],
    [places[places.length - 1], spec.outputNames],
  ]) {
    const gap = own.length > 1 ? own[1].y - own[0].y - size : font.size + 1;
    const type = Math.max(Math.min(font.size - 1, gap - 1), 8);
    for (const [i, { x, y }] of own.entries())
      write(painter, names[i], { x, y: y + size / 2 + 0.95 * type }, room, "ink", type, true);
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

/** Wide layers end with small weights, which would all be drawn as hairs. @param {Numbers} end */
function gainOf(end) {
  let largest = 0;
  for (const weight of end) largest = Math.max(largest, Math.abs(weight));
  return Math.min(Math.max(WIDTHS[WIDTHS.length - 1] / largest, 1), MOST_GAIN);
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

  draw(painter, now, spec) {
    const { context } = painter;
    const { places, size } = placesOf(painter, spec);
    const hidden = spec.shapes.slice(0, -1).map((/** @type {number[]} */ [units]) => units);
    const dead = spec.dead ? byLayer(open(spec.dead)[now.runners[0].frame], hidden) : [];
    const walk = spec.walk && walkAt(now, spec, open(spec.walk));
    const width = walk
      ? Math.min(1.75 * size, (0.7 * painter.projection.box.width) / places.length)
      : size;
    const maps = walk ? [] : unitMaps(now, spec);
    const layers = layersOf(spec.shapes, now.theta);
    drawEdges(painter, places, width, layers, spec, dead, gainOf(now.scene.optimum.theta));
    for (const [column, units] of places.entries()) {
      for (const [i, place] of units.entries()) {
        const [isDead, isOutput] = [dead[column - 1]?.[i], column === places.length - 1];
        const outline = () => {
          context.beginPath();
          context.rect(place.x - width / 2, place.y - size / 2, width, size);
        };
        outline();
        painter.fill(isDead ? "rule" : "paper", isDead ? 0.6 : 1);
        if (walk) {
          const value = walk.values[column][spec.columns[column][i]];
          drawNumbers(
            painter,
            place,
            Math.min(size, width / 1.6),
            value,
            walk.slopes[column - 1]?.[i],
          );
        } else if (isDead) {
          writeIn(painter, "dead", place, size);
        } else {
          const values = maps[column][i];
          const shading = shadingOf(now.model, spec, column, values);
          if (spec.maps.features.length > 1) drawMap(painter, place, size, values, shading);
          else drawCurve(painter, place, size, values, shading, isOutput ? "current" : "ink");
          if (column === 0 && values.every((value) => value === values[0]))
            writeIn(painter, "mean", place, size);
        }
        outline();
        painter.stroke({ color: isOutput ? "current" : "rule", width: isOutput ? 2 : 1 });
      }
    }
    drawNames(painter, places, size, spec);
    if (spec.hasZeros) countZeros(painter, layers);
  },
};

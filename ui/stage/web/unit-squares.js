// One unit of a network's diagram: a square that shows what it computes.

import { open } from "./decode.js";
import { figure } from "./dom.js";
import { byLayer, walkAt } from "./network.js";
import { shadingOf, unitMaps } from "./unit-maps.js";

const sheet = document.createElement("canvas");

/** @typedef {{x: number, y: number}} Place */
/**
 * Its middle, its column, its place among those drawn there, and its square, which may be stretched.
 * @typedef {Place & {column: number, index: number, width: number, size: number}} Unit
 */

/** @param {Painter} painter @param {Place} place @param {number} size @param {Float64Array} values @param {ReturnType<typeof shadingOf>} shading */
function drawMap({ context, theme }, { x, y }, size, values, { colors, share }) {
  const side = Math.sqrt(values.length);
  const [image, channels] = [new ImageData(side, side), colors.map((name) => theme.channels(name))];
  for (let cell = 0; cell < values.length; cell++) {
    const own = share(values[cell]);
    const [red, green, blue] = channels[own > 0 ? 1 : 0];
    image.data[4 * cell] = red;
    image.data[4 * cell + 1] = green;
    image.data[4 * cell + 2] = blue;
    image.data[4 * cell + 3] = 190 * Math.abs(own);
  }
  if (sheet.width !== side) Object.assign(sheet, { width: side, height: side });
  sheet.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(sheet, 0, 0, side, side, x - size / 2, y - size / 2, size, size);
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

/** Centred as far as the panel allows, and cut to its room. @param {Painter} painter @param {string} text @param {Place} place @param {number} room */
export function write(painter, text, { x, y }, room, color = "muted", size = 12, isBacked = false) {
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
  const { box } = painter.projection;
  const left = Math.max(Math.min(x - width / 2, box.left + box.width - width), box.left);
  if (isBacked) {
    context.beginPath();
    context.rect(left - 1, y - 0.8 * size, width + 2, 1.05 * size);
    painter.fill("paper", 0.85);
  }
  context.fillStyle = theme.color(color);
  context.fillText(shown, left, y);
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

/** Whether it gives 0 for every row, at the playhead. @param {Moment} now @param {PanelSpec} spec @param {Unit} unit */
export function isDead(now, spec, { column, index }) {
  if (!spec.dead) return false;
  const hidden = spec.shapes.slice(0, -1).map((/** @type {number[]} */ [units]) => units);
  return Boolean(byLayer(open(spec.dead)[now.runners[0].frame], hidden)[column - 1]?.[index]);
}

/** @param {Painter} painter @param {Moment} now @param {PanelSpec} spec @param {Unit} unit */
export function drawUnit(painter, now, spec, unit, isFine = false) {
  const { context } = painter;
  const { column, index, width, size } = unit;
  const [isGrey, isOutput] = [isDead(now, spec, unit), column === spec.shapes.length];
  const outline = () => {
    context.beginPath();
    context.rect(unit.x - width / 2, unit.y - size / 2, width, size);
  };
  outline();
  painter.fill("paper");
  if (isGrey) {
    outline();
    painter.fill("rule", 0.6);
  }
  if (spec.walk) {
    const { values, slopes } = walkAt(now, spec, open(spec.walk));
    const value = values[column][spec.columns[column][index]];
    drawNumbers(painter, unit, Math.min(size, width / 1.6), value, slopes[column - 1]?.[index]);
  } else if (isGrey) {
    writeIn(painter, "dead", unit, size);
  } else {
    const values = unitMaps(now, spec, isFine)[column][index];
    const shading = shadingOf(now.model, spec, column, values);
    if (spec.maps.features.length > 1) drawMap(painter, unit, size, values, shading);
    else drawCurve(painter, unit, size, values, shading, isOutput ? "current" : "ink");
    if (column === 0 && values.every((value) => value === values[0]))
      writeIn(painter, "mean", unit, size);
  }
  outline();
  painter.stroke({ color: isOutput ? "current" : "rule", width: isOutput ? 2 : 1 });
}

// The edges, ticks and titles of a 3D picture, on whichever edges are nearest as it is turned.

import { figure, roundUp } from "./dom.js";

/** @typedef {{title: string, at: number[] | null, texts: string[] | null}} Labels */

/** About `count` round values within the range. @param {number[]} range @param {number} count */
function roundValues([low, high], count) {
  const step = roundUp((high - low) / count);
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 20);
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/**
 * @param {Painter} painter @param {number} axis @param {number[]} corner of the unit cube, on the edge
 * @param {Labels} labels
 */
function drawEdge(painter, axis, corner, { title, at, texts }) {
  const { context, projection, font } = painter;
  const along = (/** @type {number} */ share) => projection.pixel(corner.with(axis, share));
  const [from, to, middle] = [along(0), along(1), along(0.5)];
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  if (length < 2 * font.size) return;
  const isLevel = Math.abs(to[0] - from[0]) > 1.5 * Math.abs(to[1] - from[1]);
  const outward = middle[0] < projection.pixel([0.5, 0.5, 0])[0] ? -1 : 1;
  const [low, high] = projection.ranges[axis];
  const values =
    at ?? roundValues([low, high], Math.max(length / font.size / (isLevel ? 6 : 2.4), 2.5));

  context.beginPath();
  context.moveTo(from[0], from[1]);
  context.lineTo(to[0], to[1]);
  const ticks = values.map((value) => along((value - low) / (high - low)));
  for (const [x, y] of ticks) {
    context.moveTo(x, y);
    context.lineTo(x + (isLevel ? 0 : 4 * outward), y + (isLevel ? 4 : 0));
  }
  painter.stroke({ color: "rule", width: 1 });
  const side = isLevel ? "middle" : outward < 0 ? "left" : "right";
  const written = texts ?? values.map((value) => figure(value, 12));
  const widest = 0.5 * font.size * Math.max(...written.map((text) => text.length));
  const top = from[1] < to[1] ? from : to;
  if (axis === 2) painter.note(title, [top[0], top[1] - 0.7 * font.size], side);
  else if (isLevel) painter.note(title, [middle[0], middle[1] + 2.8 * font.size], side);
  else {
    // An edge that slants has ticks further out than its middle, and the title must clear them.
    const clearance = Math.abs(to[0] - from[0]) / 2 + widest + 1.5 * font.size;
    painter.note(title, [middle[0] + outward * clearance, middle[1]], "upright");
  }
  for (const [i, [x, y]] of ticks.entries())
    painter.note(written[i], [x, y + (isLevel ? 1.2 : 0.35) * font.size], side, true);
}

/** @param {Painter} painter @param {Labels[]} labels */
export function drawSolidAxes(painter, labels) {
  const { pixel } = painter.projection;
  for (const axis of [0, 1]) {
    const [a, b] = [0, 1].map((side) => [0.5, 0.5, 0].with(1 - axis, side));
    drawEdge(painter, axis, pixel(a)[1] > pixel(b)[1] ? a : b, labels[axis]);
  }
  // The height stands at the outermost corner that the floor's own labels leave free.
  const corners = [0, 1].flatMap((x) => [0, 1].map((y) => [x, y, 0]));
  corners.sort((a, b) => pixel(a)[0] - pixel(b)[0]);
  const free = pixel(corners[0])[1] > pixel(corners[3])[1] ? corners[0] : corners[3];
  drawEdge(painter, 2, free, labels[2]);
}

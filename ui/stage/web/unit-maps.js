// What each drawn unit of a network computes, over the plane of two features or along one.

import { memoized } from "./decode.js";
import { evenly, expand, sigmoid } from "./model.js";
import { valuesOf } from "./network.js";

const [SIDE, FINE_SIDE, ALONG] = [22, 44, 44]; // cells

/** From the top left, row by row. @param {Model} model @param {PanelSpec} spec @param {number} side */
function rowsOf(model, { maps }, side) {
  const { features, spans, means } = maps;
  return memoized(model, `unit rows ${side}`, [...features, ...spans.flat(), ...means], () => {
    const places =
      features.length === 1
        ? evenly(spans[0], ALONG).map((a) => [a])
        : evenly(spans[1].toReversed(), side).flatMap((b) =>
            evenly(spans[0], side).map((a) => [a, b]),
          );
    return places.map((place) => {
      const cells = Array.from(/** @type {Numbers} */ (means));
      for (const [i, value] of place.entries()) cells[features[i]] = value;
      return expand(model, cells);
    });
  });
}

/** For each drawn unit of each column, its value in each cell. @param {Moment} now @param {PanelSpec} spec */
export function unitMaps({ model, theta }, spec, isFine = false) {
  const side = isFine ? FINE_SIDE : SIDE;
  const rows = rowsOf(model, spec, side);
  /** @type {number[][]} */
  const columns = spec.columns;
  return memoized(model, `unit maps ${side}`, [rows, theta, String(columns)], () => {
    const network = model.network ?? { shapes: spec.shapes, activation: "linear" };
    const maps = columns.map((units) => units.map(() => new Float64Array(rows.length)));
    for (const [cell, row] of rows.entries()) {
      const layers = valuesOf(network, row, theta);
      for (let column = 0; column < columns.length; column++)
        for (let i = 0; i < columns[column].length; i++)
          maps[column][i][cell] = layers[column][1 + columns[column][i]];
    }
    return maps;
  });
}

/**
 * How a column's values are shaded: the two colours, and each value as a share from −1 to 1.
 * @param {Model} model @param {PanelSpec} spec @param {number} column @param {Float64Array} values
 * @returns {{colors: string[], share: (value: number) => number}}
 */
export function shadingOf(model, spec, column, values) {
  const colors = ["negative", "positive"];
  const isOutput = column === spec.shapes.length;
  if (isOutput && model.classes.length && model.outputs === 1)
    return { colors: ["class0", "class1"], share: (z) => 2 * sigmoid(z) - 1 };
  if (column === 0 || isOutput) {
    // These may be in any units.
    const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
    return { colors, share: (value) => value / largest };
  }
  const isBounded = spec.activation === "tanh" || spec.activation === "sigmoid";
  return { colors, share: isBounded ? (value) => value : (value) => value / (1 + Math.abs(value)) };
}

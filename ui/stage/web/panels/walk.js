// One row's numbers, unit by unit. Python has worked them out; this writes them as sums.

import { open } from "../decode.js";
import { element, figure, refill, setText, tableRow } from "../dom.js";
import { layersOf, walkAt } from "../network.js";

// Of a long sum and of a wide layer, unless the panel is enlarged.
const [MOST_TERMS, MOST_UNITS] = [2, 3];

/** @param {number} value */
const short = (value) => figure(value, 3);
/** @param {number} value */
const factor = (value) => (value < 0 ? `(${short(value)})` : short(value));

/** @param {string[]} terms @param {boolean} showsAll @param {string} joint */
const some = (terms, showsAll, joint) =>
  (showsAll || terms.length <= MOST_TERMS + 1 ? terms : [...terms.slice(0, MOST_TERMS), "…"]).join(
    joint,
  );

/** @param {number[]} weights @param {number[]} others @param {boolean} showsAll */
const products = (weights, others, showsAll) =>
  some(
    weights.map((weight, j) => `${factor(weight)} × ${factor(others[j])}`),
    showsAll,
    " + ",
  );

/** @param {string[][]} rows of one layer @param {boolean} showsAll */
const someUnits = (rows, showsAll) =>
  showsAll || rows.length <= MOST_UNITS + 1
    ? rows
    : [
        ...rows.slice(0, MOST_UNITS),
        ["…", `${rows.length - MOST_UNITS} more; enlarge to see them all`, "", ""],
      ];

/** The cells stay from frame to frame, and only their text changes. @param {HTMLElement} body @param {string[]} columns @param {string[][]} rows */
function fill(body, columns, rows) {
  refill(body, [columns, rows.length], () => [
    element(
      "table",
      { class: "walk" },
      element(
        "thead",
        {},
        tableRow(...columns.map((name) => element("th", { scope: "col" }, name))),
      ),
      element("tbody", {}, ...rows.map((row) => tableRow(...row.map(() => element("td"))))),
    ),
  ]);
  const words = rows.flat();
  for (const [i, cell] of body.querySelectorAll("td").entries()) setText(cell, words[i]);
}

/** @param {Moment} now @param {PanelSpec} spec */
const numbersOf = (now, spec) => ({
  ...walkAt(now, spec, open(spec.walk)),
  layers: layersOf(spec.shapes, now.theta),
});

/** @type {PanelKind} */
export const forward = {
  write(body, now, spec, { isLarge }) {
    const { layers, values, sums } = numbersOf(now, spec);
    const rows = layers.map((units, layer) =>
      units.map(([bias, ...weights], unit) => [
        spec.names[layer + 1][unit],
        `${short(bias)} + ${products(weights, values[layer], isLarge)}`,
        short(sums[layer][unit]),
        short(values[layer + 1][unit]),
      ]),
    );
    fill(
      body,
      ["unit", "bias + weights × inputs", "= sum", "value"],
      rows.flatMap((own) => someUnits(own, isLarge)),
    );
  },
};

/** @type {PanelKind} */
export const backward = {
  write(body, now, spec, { isLarge }) {
    const { layers, values, slopes, bends } = numbersOf(now, spec);
    /** @param {number} layer @param {number} unit */
    const working = (layer, unit) => {
      if (layer === layers.length - 1)
        return `value − target = ${short(values[layer + 1][unit])} − ${factor(spec.targets[unit])}`;
      const onward = layers[layer + 1].map((weights) => weights[1 + unit]);
      return `[${products(onward, slopes[layer + 1], isLarge)}] × ${short(bends[layer][unit])}`;
    };
    const rows = layers.map((units, layer) =>
      units.map((_, unit) => [
        spec.names[layer + 1][unit],
        working(layer, unit),
        short(slopes[layer][unit]),
        some(
          values[layer].map((input) => short(slopes[layer][unit] * input)),
          isLarge,
          ", ",
        ),
      ]),
    );
    const columns = ["unit", "[onward weights × their δ] × slope", "= δ", "its weights' slopes"];
    fill(
      body,
      columns,
      rows.toReversed().flatMap((own) => someUnits(own, isLarge)),
    );
  },
};

// A network's forward pass, as in core/objective/passes.py.

/** @type {Record<string, (z: number) => number>} */
const ACTIVATIONS = {
  tanh: (z) => 1 - 2 / (Math.exp(2 * z) + 1), // quicker than Math.tanh, and as right to 1e-16
  relu: (z) => Math.max(z, 0),
  sigmoid: (z) => 1 / (1 + Math.exp(-z)),
  linear: (z) => z,
};

/** @type {WeakMap<Network, Float64Array[]>} */
const workspaces = new WeakMap();

/**
 * Each layer's values for one row, after a 1 for the next layer's bias. The last holds the scores.
 * The arrays are used again by the next call, since a picture takes thousands of rows.
 * @param {Network} network @param {Numbers} row @param {Numbers} theta
 */
export function valuesOf(network, row, theta) {
  const { shapes } = network;
  let layers = workspaces.get(network);
  if (!layers) {
    layers = [shapes[0][1], ...shapes.map(([units]) => 1 + units)].map((length) =>
      new Float64Array(length).fill(1),
    );
    workspaces.set(network, layers);
  }
  const activate = ACTIVATIONS[network.activation];
  for (let j = 0; j < row.length; j++) layers[0][j] = row[j];
  for (let layer = 1, at = 0; layer < layers.length; layer++) {
    const [inputs, values] = [layers[layer - 1], layers[layer]];
    for (let unit = 1; unit < values.length; unit++) {
      let sum = 0;
      for (let j = 0; j < inputs.length; j++) sum += theta[at++] * inputs[j];
      values[unit] = layer === shapes.length ? sum : activate(sum);
    }
  }
  return layers;
}

/** θ as layers of units, each with its bias first. @param {number[][]} shapes @param {Numbers} theta */
export function layersOf(shapes, theta) {
  let at = 0;
  return shapes.map(([units, inputs]) =>
    Array.from({ length: units }, () => {
      at += inputs;
      return Array.from(theta.slice(at - inputs, at));
    }),
  );
}

/** Numbers for every unit, end to end, as a list for each layer. @param {Numbers} all @param {number[]} widths */
export function byLayer(all, widths) {
  let at = 0;
  return widths.map((width) => {
    at += width;
    return Array.from(all.slice(at - width, at));
  });
}

/** The numbers of the row that is walked through, at the playhead. @param {Moment} now @param {PanelSpec} spec @param {Record<string, Numbers[]>} frames */
export function walkAt({ runners: [{ frame }] }, { shapes }, frames) {
  const widths = shapes.map((/** @type {number[]} */ [units]) => units);
  return {
    values: byLayer(frames.values[frame], [shapes[0][1] - 1, ...widths]),
    sums: byLayer(frames.sums[frame], widths),
    slopes: byLayer(frames.slopes[frame], widths),
    bends: byLayer(frames.bends[frame], widths.slice(0, -1)),
  };
}

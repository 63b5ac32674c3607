// Evaluating a model at given parameters. Finding parameters is Python's work alone.

import { layersOf, valuesOf } from "./network.js";

/** @param {number} z */
export const sigmoid = (z) => 1 / (1 + Math.exp(-z));

/** @param {number} p */
export const logit = (p) => Math.log(p / (1 - p));

/** A row's features as the optimizer sees them. @param {Model} model @param {Numbers} features */
export function expand({ terms, center, scale, intercept }, features) {
  const row = terms.map(
    (term, j) => (term.reduce((p, i) => p * features[i], 1) - center[j]) / scale[j],
  );
  return intercept ? [1, ...row] : row;
}

/** @param {Numbers} row @param {Numbers} theta @param {number} output */
export function score(row, theta, output = 0) {
  let sum = 0;
  for (let j = 0, at = output * row.length; j < row.length; j++) sum += row[j] * theta[at + j];
  return sum;
}

/** numpy's ufuncs, where Math has none of that name. @type {Record<string, (a: number, b: number) => number>} */
const UFUNCS = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  negative: (a) => -a,
  square: (a) => a * a,
  logaddexp: (a, b) => Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b))),
  power: Math.pow,
  absolute: Math.abs,
  maximum: Math.max,
  minimum: Math.min,
  arcsin: Math.asin,
  arccos: Math.acos,
  arctan: Math.atan,
};

/** @typedef {(variables: number[]) => number} Evaluator */

/** A tree from ui/scene/tracing.py. @param {Loose} tree @returns {Evaluator} */
function compiled(tree) {
  if (tree === "z") return ([z]) => z;
  if (!Array.isArray(tree)) return () => tree;
  const [name, first, second] = tree;
  if (name === "variable") return (variables) => variables[first];
  const [ufunc, a, b] = [
    UFUNCS[name] ?? Reflect.get(Math, name),
    compiled(first),
    compiled(second),
  ];
  return (variables) => ufunc(a(variables), b(variables));
}

/** @type {WeakMap<object, Evaluator>} */
const evaluators = new WeakMap();

/** @param {Loose} tree */
function evaluator(tree) {
  if (!Array.isArray(tree)) return compiled(tree);
  if (!evaluators.has(tree)) evaluators.set(tree, compiled(tree));
  return /** @type {Evaluator} */ (evaluators.get(tree));
}

/** For a model with one score. @param {Model} model @param {Numbers} row @param {Numbers} theta */
export function scoreOf({ curve, network }, row, theta) {
  if (network)
    return network.level + network.spread * valuesOf(network, row, theta)[network.shapes.length][1];
  if (!curve) return score(row, theta);
  const values = [];
  for (let j = 0; j < theta.length; j++) values.push(theta[j] * curve.scales[j]);
  for (const cell of row) values.push(cell);
  return evaluator(curve.formula)(values);
}

/** One for each output. @param {Model} model @param {Numbers} row @param {Numbers} theta @returns {Numbers} */
export function scoresOf(model, row, theta) {
  const { outputs, network } = model;
  if (outputs === 1) return [scoreOf(model, row, theta)];
  if (network) return valuesOf(network, row, theta)[network.shapes.length].slice(1);
  return Array.from({ length: outputs }, (_, output) => score(row, theta, output));
}

/** Whether its scores are a weighted sum of its terms. @param {Model} model */
export const isLinear = ({ curve, network }) => !curve && !network;

/** The expected target, for a model with one score. @param {Model} model @param {Numbers} row @param {Numbers} theta */
export function predict(model, row, theta) {
  const z = scoreOf(model, row, theta);
  return model.link === "z" ? z : evaluator(model.link)([z]);
}

/** Of each class. @param {Model} model @param {Numbers} row @param {Numbers} theta */
export function probabilities(model, row, theta) {
  const { outputs } = model;
  if (outputs === 1) {
    const positive = predict(model, row, theta);
    return [1 - positive, positive];
  }
  const scores = Array.from(scoresOf(model, row, theta));
  const highest = Math.max(...scores);
  const odds = scores.map((z) => Math.exp(z - highest));
  const total = odds.reduce((sum, value) => sum + value);
  return odds.map((value) => value / total);
}

/** @param {Model} model @param {Numbers} theta */
export function inUserUnits(model, theta) {
  const { curve, network } = model;
  if (curve) return Array.from(theta, (value, j) => value * curve.scales[j]);
  if (!network) return unscaled(model, theta, model.outputs);
  const layers = layersOf(network.shapes, theta);
  const last = layers[layers.length - 1].flatMap(([bias, ...weights]) => [
    network.level + network.spread * bias,
    ...weights.map((weight) => network.spread * weight),
  ]);
  return [
    ...unscaled(model, layers[0].flat(), layers[0].length),
    ...layers.slice(1, -1).flat(2),
    ...last,
  ];
}

/** Weighted sums of the terms, for terms in the user's units. @param {Model} model @param {Numbers} theta @param {number} outputs */
function unscaled({ center, scale, intercept }, theta, outputs) {
  const [first, size] = [Number(intercept), theta.length / outputs];
  return Array.from({ length: outputs }).flatMap((_, output) => {
    const weights = Array.from(scale, (unit, j) => theta[output * size + first + j] / unit);
    return intercept ? [theta[output * size] - score(weights, center), ...weights] : weights;
  });
}

/** One value for every coefficient. @param {Model} model @param {Numbers} theta */
export function spreadOut({ places, coefficients }, theta) {
  if (!places) return Array.from(theta);
  const all = new Array(coefficients).fill(0);
  for (let i = 0; i < theta.length; i++) all[places[i]] = theta[i];
  return all;
}

/** The `start` setting for θ. A curve's is in the user's units. @param {Model} model @param {Numbers} theta */
export const asStart = (model, theta) =>
  model.curve
    ? inUserUnits(model, theta).map((value) => Number(value.toPrecision(10)))
    : spreadOut(model, theta);

/** @param {number[]} range @param {number} count */
export const evenly = ([low, high], count) =>
  Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));

/** No more digits than a pointer can aim at within `range`. @param {number} value @param {number[]} range */
export function aimed(value, [low, high]) {
  const exponent = Math.floor(Math.log10((high - low) / 1000));
  return Number(`${Math.round(Math.min(Math.max(value, low), high) / 10 ** exponent)}e${exponent}`);
}

// Evaluating a model at given parameters. Finding parameters is Python's work alone.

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
  arctan: Math.atan,
};

/** A tree from ui/scene/tracing.py. @param {Loose} tree @param {number} z @returns {number} */
function evaluate(tree, z) {
  if (!Array.isArray(tree)) return tree === "z" ? z : tree;
  const [name, first, second] = tree;
  return (UFUNCS[name] ?? Reflect.get(Math, name))(evaluate(first, z), evaluate(second, z));
}

/** The expected target, for a model with one score. @param {Model} model @param {Numbers} row @param {Numbers} theta */
export const predict = ({ link }, row, theta) => evaluate(link, score(row, theta));

/** Of each class. @param {Model} model @param {Numbers} row @param {Numbers} theta */
export function probabilities(model, row, theta) {
  const { outputs } = model;
  if (outputs === 1) {
    const positive = predict(model, row, theta);
    return [1 - positive, positive];
  }
  const scores = Array.from({ length: outputs }, (_, output) => score(row, theta, output));
  const highest = Math.max(...scores);
  const odds = scores.map((z) => Math.exp(z - highest));
  const total = odds.reduce((sum, value) => sum + value);
  return odds.map((value) => value / total);
}

/** @param {Model} model @param {Numbers} theta */
export function inUserUnits({ center, scale, intercept, outputs }, theta) {
  const [first, size] = [Number(intercept), theta.length / outputs];
  return Array.from({ length: outputs }).flatMap((_, output) => {
    const weights = Array.from(scale, (unit, j) => theta[output * size + first + j] / unit);
    return intercept ? [theta[output * size] - score(weights, center), ...weights] : weights;
  });
}

/** One value for every coefficient, as the `start` setting has it. @param {Model} model @param {Numbers} theta */
export function spreadOut({ places, coefficients }, theta) {
  const all = new Array(coefficients).fill(0);
  for (let i = 0; i < theta.length; i++) all[places[i]] = theta[i];
  return all;
}

/** @param {number[]} range @param {number} count */
export const evenly = ([low, high], count) =>
  Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));

/** No more digits than a pointer can aim at within `range`. @param {number} value @param {number[]} range */
export function aimed(value, [low, high]) {
  const exponent = Math.floor(Math.log10((high - low) / 1000));
  return Number(`${Math.round(Math.min(Math.max(value, low), high) / 10 ** exponent)}e${exponent}`);
}

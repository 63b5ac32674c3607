// Every kind of panel, by the `kind` that Python gives it.

export { chart, geometry } from "./charts.js";
export { called, confusion, roc, sigmoidAndStep as sigmoid } from "./classifier.js";
export { cost } from "./cost.js";
export { derivation, sheet, surprise, tangent } from "./derivations.js";
export { diagram } from "./diagram.js";
export { curve, odds, plane, predicted } from "./fit.js";
export { graph } from "./graph.js";
export { contours, surface } from "./landscape.js";
export { regions } from "./regions.js";
export { rule, source, text } from "./text.js";
export { backward, forward } from "./walk.js";
export { weights } from "./weights.js";
/** Nothing moves on it. */
export const still = {};

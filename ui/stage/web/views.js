import { chart, geometry } from "./view-charts.js";
import { confusion, roc, sigmoidAndStep } from "./view-classifier.js";
import { cost } from "./view-cost.js";
import { curve, odds, plane, predicted } from "./view-fit.js";
import { contours, surface } from "./view-landscape.js";
import { regions } from "./view-regions.js";
import { rule, source, text } from "./view-text.js";

/** By the `kind` that Python gives a panel. @type {Record<string, View>} */
export const VIEWS = {
  chart,
  confusion,
  contours,
  cost,
  curve,
  geometry,
  odds,
  plane,
  predicted,
  regions,
  roc,
  rule,
  sigmoid: sigmoidAndStep,
  source,
  still: {},
  surface,
  text,
};

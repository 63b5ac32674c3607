import { chart, geometry } from "./charts.js";
import { confusion, roc, sigmoidAndStep } from "./classifier.js";
import { cost } from "./cost.js";
import { curve, odds, plane, predicted } from "./fit.js";
import { contours, surface } from "./landscape.js";
import { regions } from "./regions.js";
import { rule, source, text } from "./text.js";

/** By the `kind` that Python gives a panel. @type {Record<string, PanelKind>} */
export const PANEL_KINDS = {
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

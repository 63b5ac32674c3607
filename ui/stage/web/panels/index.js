import { chart, geometry } from "./charts.js";
import { confusion, roc, sigmoidAndStep } from "./classifier.js";
import { cost } from "./cost.js";
import { derivation, sheet, surprise, tangent } from "./derivations.js";
import { curve, odds, plane, predicted } from "./fit.js";
import { contours, surface } from "./landscape.js";
import { regions } from "./regions.js";
import { rule, source, text } from "./text.js";
import { weights } from "./weights.js";

/** By the `kind` that Python gives a panel. @type {Record<string, PanelKind>} */
export const PANEL_KINDS = {
  chart,
  confusion,
  contours,
  cost,
  curve,
  derivation,
  geometry,
  odds,
  plane,
  predicted,
  regions,
  roc,
  rule,
  sheet,
  sigmoid: sigmoidAndStep,
  source,
  still: {},
  surface,
  surprise,
  tangent,
  text,
  weights,
};

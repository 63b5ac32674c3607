import { figure, NUMBERS, setText } from "./dom.js";
import { inUserUnits, spreadOut } from "./model.js";

/** Keeps the run's column of the Results table at the playhead. @param {Moment} now */
export function updateResults({ model, theta, runners }) {
  const heading = document.querySelector("[data-run-step]");
  if (!heading || runners.length !== 1) return;
  const step = runners[0].trace.steps[runners[0].frame];
  setText(heading, `Run at step ${NUMBERS.format(step)}`);
  const coefficients = model ? spreadOut(model, inUserUnits(model, theta)) : theta;
  for (const cell of document.querySelectorAll("[data-coefficient]")) {
    setText(cell, figure(coefficients[Number(cell.getAttribute("data-coefficient"))], 6));
  }
}

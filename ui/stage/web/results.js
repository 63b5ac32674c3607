import { figure, NUMBERS, setText } from "./dom.js";
import { inUserUnits, spreadOut } from "./model.js";

const MOST_CELLS_IN_A_DRAG = 100; // laying out a longer table would hold up the picture

/** Keeps the run's column of the Results table at the playhead. @param {Moment} now @param {boolean} isDragging */
export function updateResults({ model, theta, runners }, isDragging) {
  const heading = document.querySelector("[data-run-step]");
  if (!heading || runners.length !== 1) return;
  if (isDragging && theta.length > MOST_CELLS_IN_A_DRAG) return;
  const step = runners[0].trace.steps[runners[0].frame];
  setText(heading, `Run at step ${NUMBERS.format(step)}`);
  const coefficients = model ? spreadOut(model, inUserUnits(model, theta)) : theta;
  for (const cell of document.querySelectorAll("[data-coefficient]")) {
    setText(cell, figure(coefficients[Number(cell.getAttribute("data-coefficient"))], 6));
  }
}

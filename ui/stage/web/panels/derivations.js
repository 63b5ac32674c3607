import { open } from "../decode.js";
import { element, figure, refill, setText, shrinkToFit } from "../dom.js";
import { typeset } from "../libraries.js";
import { probabilities } from "../model.js";
import { drawPoints, expandedPoints } from "../points.js";

/** @param {string[]} columns @param {string[][]} rows @param {string[][]} totals @param {boolean} hasGap */
function blankTable(columns, rows, totals, hasGap) {
  const line = (/** @type {Node[]} */ cells) => element("tr", {}, ...cells);
  const gap = hasGap ? [line(columns.map(() => element("td", { class: "gap" }, "⋮")))] : [];
  const label = () => element("th", { scope: "row", colspan: String(columns.length - 1) });
  return element(
    "table",
    { class: "sheet" },
    element("thead", {}, line(columns.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, ...rows.map((row) => line(row.map(() => element("td")))), ...gap),
    element("tfoot", {}, ...totals.map(() => line([label(), element("td")]))),
  );
}

/** Worked numbers that follow the playhead. @type {PanelKind} */
export const sheet = {
  write(body, now, spec) {
    const [{ frame }, pages] = [now.runners[0], open(spec.pages)];
    const [rows, totals] = pages[Math.min(frame, pages.length - 1)];
    const shape = [spec.columns, rows.length, totals.length, body.clientWidth, body.clientHeight];
    refill(body, shape, () => [blankTable(spec.columns, rows, totals, spec.hasGap)]);
    const table = /** @type {HTMLTableElement} */ (body.firstElementChild);
    const texts = [...rows, ...totals].flat();
    const cells = table.querySelectorAll(":is(tbody, tfoot) :is(th, td):not(.gap)");
    for (const [i, cell] of cells.entries()) setText(cell, texts[i]);
    for (const [i, row] of [...table.tBodies[0].rows].entries())
      row.classList.toggle("now", Boolean(spec.followsSteps) && i === frame);
    shrinkToFit(table);
  },
};

/** Sentences, each with its formula. @type {PanelKind} */
export const derivation = {
  write(body, _, spec) {
    refill(body, [spec.lines, body.clientWidth, body.clientHeight], () => {
      const parts = spec.lines.flatMap((/** @type {string[]} */ [words, latex]) => {
        const formula = element("div");
        typeset(formula, latex);
        return [element("p", {}, words), formula];
      });
      return [element("div", { class: "worksheet" }, ...parts)];
    });
    shrinkToFit(/** @type {HTMLElement} */ (body.firstElementChild));
  },
};

/** The cost along one parameter, its tangent, and the step that follows. @type {PanelKind} */
export const tangent = {
  draw(painter, now, spec) {
    const { values, curves, at, heights, slopes, landings } = open(spec.frames);
    const frame = Math.min(now.runners[0].frame, at.length - 1);
    const [here, height, slope, landing] = [at, heights, slopes, landings].map((all) => all[frame]);
    const [left, right] = painter.projection.ranges[0];
    painter.line(
      Array.from(values, (value, i) => [value, curves[frame][i]]),
      { color: "accent", width: 2.5 },
    );
    painter.line(
      [left, right].map((value) => [value, height + slope * (value - here)]),
      { color: "ink", width: 1.3 },
    );
    const step = landing - here;
    if (painter.shows([here, height]) && painter.shows([landing, height], 3)) {
      const [from, to] = [here, landing].map((value) => painter.pixel([value, height]));
      painter.arrow(from, to, { color: "current", width: 2.5 });
    }
    painter.pointer([here, height], "current");
    const stepped = Number.isNaN(step) ? "" : `, step ${step > 0 ? "+" : ""}${figure(step)}`;
    painter.readout(`slope ${figure(slope)}${stepped}`, "current");
  },
};

/** Every row at the probability of its own class, on the curve of the loss. @type {PanelKind} */
export const surprise = {
  draw(painter, now) {
    const top = painter.projection.ranges[1][1];
    const places = expandedPoints(now).map((row, i) => {
      const own = probabilities(now.model, row, now.theta)[now.points.y[i]];
      return [own, Math.min(-Math.log(own), 0.98 * top)];
    });
    drawPoints(painter, now, places);
  },
};

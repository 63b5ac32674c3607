import { open } from "../decode.js";
import { element, figure, refill, setText, shrinkToFit, tableRow } from "../dom.js";
import { typeset } from "../libraries.js";
import { evenly, probabilities } from "../model.js";
import { drawPoints, expandedPoints } from "../points.js";

const FEW_ROWS = 4;
const ROW_HEIGHT = 1.35; // in sizes of type

/** @param {string[]} columns @param {number} rows @param {number} totals @param {string} gap says what is left out */
function blankTable(columns, rows, totals, gap) {
  const across = (/** @type {number} */ count) => ({ colspan: String(count) });
  const label = () => element("th", { scope: "row", ...across(columns.length - 1) });
  const body = Array.from({ length: rows }, () => tableRow(...columns.map(() => element("td"))));
  if (gap) body.push(tableRow(element("td", { class: "gap", ...across(columns.length) }, gap)));
  return element(
    "table",
    { class: "sheet" },
    element("thead", {}, tableRow(...columns.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, ...body),
    element("tfoot", {}, ...Array.from({ length: totals }, () => tableRow(label(), element("td")))),
  );
}

/** Worked numbers that follow the playhead: all the rows if they fit or it is enlarged. @type {PanelKind} */
export const sheet = {
  write(body, now, spec, { isLarge, font }) {
    const [{ frame }, pages] = [now.runners[0], open(spec.pages)];
    const [numbers, totals, ownTexts, leftOut] = pages[Math.min(frame, pages.length - 1)];
    /** @type {string[][]} */
    const texts = ownTexts ?? spec.texts;
    const room = body.clientHeight / (ROW_HEIGHT * font.size) - 1 - totals.length;
    const showsAll = isLarge || !numbers || texts.length <= Math.max(room, FEW_ROWS + 1);
    const shown = showsAll
      ? [...texts.keys()]
      : evenly([0, texts.length - 1], FEW_ROWS).map(Math.round);
    const hidden = leftOut + texts.length - shown.length;
    const way = showsAll ? "" : "; enlarge to see them all";
    const gap = hidden ? `and ${figure(hidden, 12)} more rows${way}` : "";
    const shape = [spec.columns, shown.length, totals.length, gap, body.clientWidth, room];
    refill(body, shape, () => [blankTable(spec.columns, shown.length, totals.length, gap)]);

    const table = /** @type {HTMLTableElement} */ (body.firstElementChild);
    const rows = shown.map((i) => [
      ...texts[i],
      ...Array.from(numbers?.[i] ?? [], (/** @type {number} */ value) => figure(value, 5)),
    ]);
    const words = [...rows, ...totals].flat();
    const cells = table.querySelectorAll(":is(tbody, tfoot) :is(th, td):not(.gap)");
    for (const [i, cell] of cells.entries()) setText(cell, words[i]);
    for (const [i, row] of [...table.tBodies[0].rows].entries())
      row.classList.toggle("now", Boolean(spec.followsSteps) && i === frame);
    shrinkToFit(table, !isLarge);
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
    painter.readout(`gradient ${figure(slope)}${stepped}`, "current");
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

import { figure } from "../dom.js";

const HALF = 0.3; // of a bar's height, in rows

/** @param {number} value @param {number} row @param {number} half */
const barOf = (value, row, half) => [
  [0, row - half],
  [value, row - half],
  [value, row + half],
  [0, row + half],
];

/** @param {number} value @param {number} row @param {number} half */
const tickAt = (value, row, half) => barOf(value, row, half).slice(1, 3);

/** Each weight as a bar, beside its optimum and its value without the penalty. @type {PanelKind} */
export const weights = {
  draw(painter, now, { named, others, free, hasZeros, refits = [] }) {
    const { theta, runners, ghosts, scene } = now;
    const { box, ranges } = painter.projection;
    const [low, high] = ranges[0];
    const clamped = (/** @type {number} */ value) => Math.min(Math.max(value, low), high);
    const isRace = Boolean(runners[0]?.color);
    const radius = Math.min(box.height / (ranges[1][0] + 0.5) / painter.zoom / 2.2, 6.5);
    /** @param {string} text @param {number} row @param {string} color */
    const write = (text, row, color) => {
      const y = painter.pixel([0, row])[1] + 0.35 * painter.font.size;
      painter.note(text, [box.left + box.width + 6, y], "left", false, color);
    };

    for (const [row, j] of named.entries()) {
      if (free) {
        const outline = barOf(clamped(free[j]), row, HALF + 0.07);
        painter.polygon(outline, "held", 0.12);
        painter.line(outline, { color: "held", width: 1.1 });
      }
      if (isRace) {
        for (const { trace, frame, color = "ink" } of runners)
          painter.marks([[clamped(trace.thetas[frame][j]), row]], { color, radius: 0.7 * radius });
      } else {
        painter.polygon(barOf(clamped(theta[j]), row, HALF - 0.06), "current", 1);
        const isZero = hasZeros && theta[j] === 0;
        write(isZero ? "exactly 0" : figure(theta[j], 3), row, isZero ? "ink" : "muted");
        if (isZero)
          painter.marks([[0, row]], { color: "current", radius: radius + 1, hollow: true });
      }
      const refitted = refits.map((/** @type {Numbers} */ own) =>
        tickAt(clamped(own[j]), row, 0.42),
      );
      painter.lines(refitted, { color: "accent", width: 1.3, alpha: 0.6 });
      for (const ghost of ghosts)
        painter.line(tickAt(ghost.theta[j], row, 0.45), { color: ghost.color, width: 2.5 });
      if (now.showsOptimum)
        painter.star([scene.optimum.theta[j], row], 0.85 * radius, "optimum", !isRace);
    }
    for (const { theta: kept, letter, color } of ghosts)
      painter.tag(letter, color, [kept[named[0]], 0]);
    if (!others.length) return;
    const values = Array.from(others, (j) => theta[j]);
    const ticks = values.map((value) => tickAt(clamped(value), named.length, HALF));
    painter.lines(ticks, { color: "current", width: 1, alpha: 0.6 });
    const zeros = values.filter((value) => value === 0).length;
    if (hasZeros && zeros) write(`${figure(zeros)} exactly 0`, named.length, "ink");
  },
};

import { figure } from "../dom.js";
import { score } from "../model.js";
import { nearest } from "../slider.js";

/** A still chart over a setting, which a line marks and a press sets. @type {PanelKind} */
export const chart = {
  draw(painter, now, spec) {
    const [[left, right], heights] = painter.projection.ranges;
    /** @param {number} x */
    const upright = (x) => heights.map((y) => [x, y]);
    const { top, height } = painter.projection.box;
    const pinned = now.ghosts
      .filter(({ values }) => values[spec.sets])
      .map(({ values, letter, color }) => ({ at: values[spec.sets], label: letter, color }))
      .map((mark) => ({ ...mark, side: "right", depth: 0.6 }));
    const marks = [...(spec.marks ?? []), ...pinned];
    for (const { at, color } of marks)
      painter.line(upright(at), { color, width: 1.5, dash: [4, 4] });
    const value = Math.min(Math.max(now.valueOf(spec.sets), left), right);
    painter.line(upright(value), { color: "current", width: 2.5 });
    for (const { at, color, label, side, depth } of marks) {
      painter.label(label, [painter.pixel([at, heights[0]])[0], top + depth * height], color, side);
    }
  },
  cursor: () => "ew-resize",
  press(pixel, projection, stage, spec) {
    const stops = stage.now.scene.sliders.find(({ setting }) => setting === spec.sets)?.stops ?? [];
    let value = 0;
    const move = (/** @type {number[]} */ to) => {
      value = stops[nearest(stops, projection.data(to)[0])];
      stage.input.drag(spec.sets, value);
    };
    move(pixel);
    return { move, drop: () => stage.input.commit(spec.sets, value) };
  },
};

/** The circle or diamond of the penalty, against the contours of the loss. @type {PanelKind} */
export const geometry = {
  draw(painter, now, { ball, touching, trail, solution, symbols, axes }) {
    painter.polygon(ball, "held", 0.14);
    painter.line(ball, { color: "held", width: 2.2 });
    painter.line(touching, { color: "accent", width: 2 });
    painter.line(trail, { color: "path", width: 2.2, dash: [5, 4] });
    for (const { theta, letter, color } of now.ghosts) {
      const place = axes.map((/** @type {Numbers} */ axis) => score(axis, theta));
      painter.star(place, 6, color);
      painter.tag(letter, color, place);
    }
    const { exists } = now.scene.optimum;
    if (exists) painter.star(solution, 8.5);
    else painter.pointer(solution, "current");
    const values = symbols.map(
      (/** @type {string} */ symbol, /** @type {number} */ i) =>
        `${symbol} = ${solution[i] ? figure(solution[i], 3) : "exactly 0"}`,
    );
    // In the far corner, where it hides neither curve as they touch.
    painter.readout(values.join(" and "), exists ? "good" : "current", solution[0] >= 0);
  },
};

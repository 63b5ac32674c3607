import { figure } from "../dom.js";
import { nearest } from "../slider.js";

/** A still chart over a setting, which a line marks and a press sets. @type {PanelKind} */
export const chart = {
  draw(painter, now, spec) {
    const [[left, right], heights] = painter.projection.ranges;
    /** @param {number} x */
    const upright = (x) => heights.map((y) => [x, y]);
    const { top, height } = painter.projection.box;
    const marks = spec.marks ?? [];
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
      stage.slide(spec.sets, value);
    };
    move(pixel);
    return { move, drop: () => stage.settle(spec.sets, value) };
  },
};

/** The circle or diamond of the penalty, against the contours of the loss. @type {PanelKind} */
export const geometry = {
  draw(painter, _, { ball, trail, solution }) {
    painter.polygon(ball, "held", 0.14);
    painter.line(ball, { color: "held", width: 2.2 });
    painter.line(trail, { color: "path", width: 2.2, dash: [5, 4] });
    painter.marks([solution], { shape: "star", color: "optimum", radius: 8.5, halo: true });
    const [x, y] = painter.pixel(solution);
    const values = Array.from(solution, (value) => (value ? figure(value, 3) : "exactly 0"));
    painter.label(`(${values.join(", ")})`, [x + 4, y - 12], "good");
  },
};

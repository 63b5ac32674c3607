// Fitting a 3D picture to its panel. The view is orthographic, so that is a matter of scale alone.

/** @param {number[]} a @param {number[]} b */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @param {number[]} values */
const named = ([x, y, z]) => ({ x, y, z });

const FAR = 8; // any distance would do that keeps the whole box before the eye

/** The floor's corners and whatever stands highest, in a unit cube about zero. @param {Loose} scene @param {Loose} trace */
function landmarks(scene, trace) {
  const sides = [-0.5, 0.5];
  const corners = (/** @type {number} */ z) => sides.flatMap((x) => sides.map((y) => [x, y, z]));
  if (trace.type !== "surface") return [...corners(-0.5), ...corners(0.5)];
  const [low, high] = scene.zaxis.range;
  const last = trace.z.length - 1;
  const rim = [...trace.z.keys()].flatMap((i) =>
    [0, last].flatMap((j) => [
      [i, j],
      [j, i],
    ]),
  );
  return [
    ...corners(-0.5),
    ...rim.map(([i, j]) => [
      i / last - 0.5,
      j / last - 0.5,
      ((trace.z[j][i] - low) / (high - low) || 0) - 0.5,
    ]),
  ];
}

/**
 * Sets the scene's shape and camera, keeping the direction from which it is seen.
 * @param {Loose} scene @param {Loose} trace @param {number[]} size of the panel @param {number} em
 */
export function fitCamera(scene, trace, [width, height], em) {
  const { eye, center = named([0, 0, 0]) } = scene.camera;
  const offset = [..."xyz"].map((axis) => eye[axis] - center[axis]);
  const back = offset.map((part) => part / Math.hypot(...offset));
  const flat = Math.hypot(back[0], back[1]) || 1;
  const right = [-back[1] / flat, back[0] / flat, 0];
  const up = [-back[2] * right[1], back[2] * right[0], flat];
  const [side, foot, head] = [4.6 * em, 2.7 * em, 0.5 * em]; // for the ticks and titles
  const points = landmarks(scene, trace);

  const level = Math.abs(right[0]) >= Math.abs(right[1]) ? 0 : 1;

  /** @param {number} stretch of the axis that lies across the panel */
  const fitted = (stretch) => {
    const shape = [1, 1, trace.type === "surface" ? 0.75 : 0.8].with(level, stretch);
    const spans = [right, up].map((direction) => {
      const along = points.map((point) =>
        dot(
          direction,
          point.map((at, i) => at * shape[i]),
        ),
      );
      return [Math.min(...along), Math.max(...along)];
    });
    const [wide, tall] = spans.map(([low, high]) => high - low);
    const pixels = Math.min((width - 2 * side) / wide, (height - foot - head) / tall);
    return { shape, spans, pixels, area: pixels ** 2 * wide * tall };
  };
  const best = [1, 1.25, 1.5, 1.8, 2.1, 2.5, 3, 3.5]
    .map(fitted)
    .reduce((a, b) => (b.area > 1.02 * a.area ? b : a));

  // Plotly shows two units from the bottom of the panel to its top.
  const scale = (2 * Math.max(best.pixels, 1)) / height;
  const [across, above] = best.spans.map(([low, high]) => (scale * (low + high)) / 2);
  const middle = right.map((part, i) => part * across + up[i] * (above - (foot - head) / height));
  scene.aspectratio = named(best.shape.map((length) => length * scale));
  scene.camera = {
    eye: named(middle.map((at, i) => at + FAR * back[i])),
    center: named(middle),
    up: named([0, 0, 1]),
    projection: { type: "orthographic" },
  };
}

// Where Plotly put its axes. This is the only module that reads Plotly's private state; the
// browser tests check it against what Plotly really draws.

/** @param {Loose} plot @returns {Projection | null} */
export function projectionOf(plot) {
  const layout = plot._fullLayout;
  if (layout?.scene) return layout.scene._scene?.glplot ? solid(layout) : null;
  return layout?.xaxis?._length ? flat(layout) : null;
}

/** @param {Loose} layout @returns {Projection} */
function flat({ xaxis, yaxis }) {
  const axes = [xaxis, yaxis];
  const box = {
    left: xaxis._offset,
    top: yaxis._offset,
    width: xaxis._length,
    height: yaxis._length,
  };
  /** @param {Loose} axis @param {number} value */
  const share = ({ type, range }, value) =>
    ((type === "log" ? Math.log10(Math.max(value, 1e-300)) : value) - range[0]) /
    (range[1] - range[0]);
  /** @param {Loose} axis @param {number} unit */
  const value = ({ type, range }, unit) => {
    const linear = range[0] + unit * (range[1] - range[0]);
    return type === "log" ? 10 ** linear : linear;
  };
  return {
    solid: false,
    box,
    ranges: axes.map((axis) => [value(axis, 0), value(axis, 1)]),
    unit: (point) => [share(xaxis, point[0]), share(yaxis, point[1])],
    pixel: ([x, y]) => [box.left + x * box.width, box.top + (1 - y) * box.height],
    data: ([x, y]) => [
      value(xaxis, (x - box.left) / box.width),
      value(yaxis, 1 - (y - box.top) / box.height),
    ],
  };
}

/** Column-major, as WebGL has it. @param {Numbers} matrix @param {number[]} vector */
const times = (matrix, vector) =>
  [0, 1, 2, 3].map((row) => vector.reduce((sum, entry, i) => sum + matrix[4 * i + row] * entry, 0));

/** @param {Loose} layout @returns {Projection} */
function solid({ scene, _size }) {
  const { dataScale, glplot } = scene._scene;
  const { model, view, projection } = glplot.cameraParams;
  /** @type {number[][]} */
  const ranges = [scene.xaxis.range, scene.yaxis.range, scene.zaxis.range];
  const box = { left: _size.l, top: _size.t, width: _size.w, height: _size.h };
  /** @param {number[]} vector */
  const toClip = (vector) => times(projection, times(view, times(model, vector)));
  // The unit cube's corner and edges in clip space: any other point is a sum of them.
  const corner = toClip([...ranges.map(([low], i) => low * dataScale[i]), 1]);
  const [ex, ey, ez] = ranges.map(([low, high], i) =>
    toClip([0, 1, 2, 3].map((j) => (i === j ? (high - low) * dataScale[i] : 0))),
  );
  return {
    solid: true,
    box,
    ranges,
    unit: (point) => ranges.map(([low, high], i) => (point[i] - low) / (high - low)),
    pixel: ([x, y, z]) => {
      /** @param {number} i */
      const clip = (i) => corner[i] + x * ex[i] + y * ey[i] + z * ez[i];
      const depth = Math.max(clip(3), 1e-3);
      return [
        box.left + (box.width * (1 + clip(0) / depth)) / 2,
        box.top + (box.height * (1 - clip(1) / depth)) / 2,
      ];
    },
    data: () => [],
  };
}

/** `uirevision` alone lets the camera drift. @param {Loose} plot */
export const cameraOf = (plot) => plot._fullLayout?.scene?._scene?.getCamera();

const PIXELS_TO_HALF_A_TURN = 600;

/** Plotly makes half a turn as the pointer crosses the panel's height, which is too fast in a small one. @param {Loose} plot */
export function calmTurning(plot) {
  const camera = plot._fullLayout?.scene?._scene?.camera;
  if (camera) camera.rotateSpeed = Math.min(plot.clientHeight / PIXELS_TO_HALF_A_TURN, 1);
}

const watched = new WeakSet();

/** Calls back whenever the 3D scene is drawn, as when it is turned. @param {Loose} plot @param {() => void} redraw */
export function followCamera(plot, redraw) {
  const glplot = plot._fullLayout?.scene?._scene?.glplot;
  if (!glplot || watched.has(glplot)) return;
  watched.add(glplot);
  const original = glplot.onrender;
  glplot.onrender = () => {
    original?.();
    redraw();
  };
}

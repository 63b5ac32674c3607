// Choosing a part of the contours to look at. Python then draws that part afresh.

const CLICK_ZOOM = 4; // times
const SMALLEST_BOX = 10; // pixels; a smaller one is a click
const FINEST = 1e-7; // of a coordinate's size, so that there are digits left to draw with

export class Zoom {
  isOn = false;
  /** Two corners in pixels, during a drag. @type {number[][] | null} */
  #box = null;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  /** @returns {Action} */
  get action() {
    return { label: "Zoom in", pressed: this.isOn, run: () => (this.isOn = !this.isOn) };
  }

  /** @param {number[]} from @param {Projection} projection @returns {Drag} */
  press(from, projection) {
    const { left, top, width, height } = projection.box;
    let to = from;
    return {
      move: ([x, y]) => {
        to = [Math.min(Math.max(x, left), left + width), Math.min(Math.max(y, top), top + height)];
        this.#box = [from, to];
        this.stage.redraw();
      },
      drop: () => {
        const sides = [width, height].flatMap((length, i) => {
          const isClick = Math.abs(to[i] - from[i]) < SMALLEST_BOX;
          const half = isClick ? length / CLICK_ZOOM / 2 : Math.abs(to[i] - from[i]) / 2;
          const middle = (from[i] + to[i]) / 2;
          const [a, b] = [-half, half].map(
            (shift) => projection.data(from.with(i, middle + shift))[i],
          );
          const room = Math.max(Math.abs(b - a), FINEST * Math.abs(a), 1e-50);
          const digits = 3 + Math.ceil(Math.log10(1 + Math.abs(a) / room));
          return [-room, room].map((shift) => Number(((a + b + shift) / 2).toPrecision(digits)));
        });
        [this.isOn, this.#box] = [false, null];
        this.stage.perform({ label: "", changes: { zoom: sides } });
      },
    };
  }

  /** @param {Painter} painter */
  draw(painter) {
    if (!this.#box || !this.isOn) return;
    const [[x, y], [toX, toY]] = this.#box;
    painter.context.beginPath();
    painter.context.rect(x, y, toX - x, toY - y);
    painter.fill("paper", 0.3);
    painter.stroke({ color: "ink", width: 1.5, dash: [4, 4] });
  }
}

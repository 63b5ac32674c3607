const KEY_STRIDE = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STILL = 3; // pixels that a click may wander
const SWIPE = 16; // pixels, by which the browser has decided whether to scroll

/** Whether a finger has shown that it is not scrolling. @param {number[]} from @param {number[]} to */
export const isSideways = (from, to) =>
  Math.abs(to[0] - from[0]) > Math.max(SWIPE, 2 * Math.abs(to[1] - from[1]));

/**
 * Presses and drags on a canvas, by pointer or by keyboard. With the keyboard, arrows move a
 * crosshair and Enter presses and lets go.
 */
export class Gestures {
  /** @type {{drag: Drag, from: number[], moved: boolean} | null} */
  held = null;
  /** @type {number[] | null} */
  crosshair = null;

  /** @param {HTMLCanvasElement} canvas @param {(pixel: number[]) => Drag | null} press @param {Stage} stage */
  constructor(canvas, press, stage) {
    this.press = press;
    /** A finger that may yet turn out to be scrolling. @type {number[] | null} */
    let touched = null;
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      this.crosshair = null;
      canvas.setPointerCapture(event.pointerId);
      const pixel = [event.offsetX, event.offsetY];
      const mayScroll = getComputedStyle(canvas).touchAction !== "none";
      if (event.pointerType === "touch" && mayScroll) touched = pixel;
      else this.grab(pixel);
    };
    const commit = () => {
      if (touched) this.grab(touched);
      touched = null;
    };
    canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
      if (touched && isSideways(touched, [x, y])) commit();
      if (!this.crosshair) this.move([x, y]);
    };
    canvas.onpointerup = () => {
      commit();
      this.drop();
    };
    canvas.onpointercancel = () => {
      if (this.held) stage.input.cancel();
      touched = this.held = null;
    };
    canvas.onblur = () => {
      this.drop();
      this.crosshair = null;
      stage.redraw();
    };
    canvas.onkeydown = (event) => {
      const stride = KEY_STRIDE[/** @type {keyof typeof KEY_STRIDE} */ (event.key)];
      if (!stride && event.key !== "Enter") return;
      event.preventDefault();
      const size = [canvas.clientWidth, canvas.clientHeight];
      const from = this.crosshair ?? size.map((length) => length / 2);
      const reach = event.shiftKey ? 2 : 10;
      this.crosshair = from.map((at, i) =>
        Math.min(Math.max(at + reach * (stride?.[i] ?? 0), 0), size[i]),
      );
      if (stride) this.move(this.crosshair);
      else if (this.held) this.drop();
      else this.grab(this.crosshair);
      stage.redraw();
    };
  }

  /** @param {number[]} pixel */
  grab(pixel) {
    const drag = this.press(pixel);
    this.held = drag && { drag, from: pixel, moved: false };
  }

  /** @param {number[]} pixel */
  move(pixel) {
    if (!this.held) return;
    const { from, drag } = this.held;
    this.held.moved ||= Math.hypot(pixel[0] - from[0], pixel[1] - from[1]) > STILL;
    if (this.held.moved) drag.move(pixel);
  }

  drop() {
    const { held } = this;
    this.held = null;
    held?.drag.drop(held.moved);
  }
}

import { element, iconButton, NUMBERS, setText } from "./dom.js";
import { frameAt, longestOf } from "./playhead.js";
import { onDeliberateInput } from "./range.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4];

/** Play, step, speed and the scrubber. */
export class Transport {
  /** @type {Numbers} */
  steps = [0];

  /** @param {import("./playhead.js").Playhead} playhead @param {() => void} redraw */
  constructor(playhead, redraw) {
    this.playhead = playhead;
    /** @param {string} label @param {string} icon @param {() => void} act */
    const control = (label, icon, act) =>
      iconButton(icon, label, () => {
        act();
        redraw();
      });
    this.play = control("Play", "play", () => this.toggle());
    const speed = element(
      "select",
      { "aria-label": "Speed", title: "Speed" },
      ...SPEEDS.map((value) => element("option", {}, `${value}×`)),
    );
    speed.selectedIndex = SPEEDS.indexOf(1);
    speed.onchange = () => {
      playhead.speed = SPEEDS[speed.selectedIndex];
    };
    this.buttons = element(
      "div",
      { class: "buttons" },
      this.play,
      control("Back one", "back", () => this.show(this.frame - 1)),
      control("Forward one", "forward", () => this.show(this.frame + 1)),
      control("Restart", "restart", () => playhead.replay()),
      speed,
    );

    this.range = element("input", { type: "range", min: "0", "aria-label": "Step" });
    onDeliberateInput(this.range, () => {
      this.show(this.range.valueAsNumber);
      redraw();
    });
    this.count = element("span", { class: "count" });
    const head = element("div", { class: "head" }, element("span", {}, "Step"), this.count);
    this.scrubber = element(
      "div",
      { class: "slider" },
      head,
      element("div", { class: "track" }, this.range),
    );
  }

  get frame() {
    return frameAt(this.steps, this.playhead.position);
  }

  toggle() {
    const { playhead } = this;
    if (!playhead.playing && this.frame === this.steps.length - 1) playhead.replay();
    else playhead.playing = !playhead.playing;
  }

  /** @param {number} frame */
  show(frame) {
    if (frame >= this.steps.length - 1) this.playhead.finish();
    else this.playhead.seek(this.steps[Math.max(frame, 0)]);
  }

  /** The scrubber follows the longest run. @param {Moment} now */
  update({ runners, isConcealed }) {
    const { steps } = longestOf(runners.map(({ trace }) => trace));
    const isGrowing = runners.some(({ trace }) => trace.budget);
    this.steps = steps;
    const [frame, last] = [this.frame, steps.length - 1];
    const text = `${NUMBERS.format(steps[frame])} / ${isConcealed ? "?" : NUMBERS.format(steps[last])}`;
    this.play.ariaPressed = String(this.playhead.playing);
    this.range.max = String(last);
    this.range.valueAsNumber = frame;
    this.range.ariaValueText = text.replace("/", "of");
    setText(this.count, isGrowing ? `${text}…` : text);
  }
}

import { element, menu, refill, setText } from "./dom.js";
import { onDeliberateInput } from "./range.js";
import { withTerms } from "./terms.js";

/** A slider over given stops that acts while dragged, with a box for an exact value. */
export class Slider {
  held = false;
  moved = false;
  /** @type {number[]} */
  stops = [];

  /** @param {SliderSpec} spec @param {Stage} stage */
  constructor(spec, stage) {
    this.spec = spec;
    this.stage = stage;
    this.range = element("input", { type: "range", min: "0", "aria-label": spec.label });
    this.box = element("input", { type: "text", spellcheck: "false", autocomplete: "off" });
    this.symbol = element("span", { class: "symbol" });
    this.zone = element("span", { class: "zone" });
    const label = element("span", {}, ...withTerms(spec.label, stage.scene.glossary));
    this.node = element(
      "div",
      { class: "slider", "data-setting": spec.setting },
      element("div", { class: "head" }, label, this.symbol, this.box),
      element("div", { class: "track" }, this.range, this.zone),
    );

    this.range.onpointerdown = () => {
      this.held = true;
      this.prefetch();
    };
    onDeliberateInput(this.range, () => {
      const value = this.stops[this.range.valueAsNumber];
      this.moved = this.held;
      if (this.held) stage.input.drag(spec.setting, value);
      else stage.input.commit(spec.setting, value);
    });
    this.range.onpointerup = this.range.onblur = () => this.release();
    this.range.onpointercancel = () => {
      this.held = this.moved = false;
      stage.input.cancel();
    };
    this.box.onchange = () => this.commitTyped();
    this.box.oninput = () => this.box.setCustomValidity("");
    this.node.onpointerenter =
      this.node.onpointerleave =
      this.range.onfocus =
        () => this.prefetch();
  }

  prefetch() {
    const { setting } = this.spec;
    const { link, now, input } = this.stage;
    const state = this.held ? "held" : this.node.matches(":hover") ? "pointed at" : "left";
    if (!input.dragging) link.prefetcher?.moveTo(setting, now.valueOf(setting), state);
  }

  release() {
    if (this.moved)
      this.stage.input.commit(this.spec.setting, this.stops[this.range.valueAsNumber]);
    this.held = this.moved = false;
  }

  /** @param {number} value */
  format(value) {
    const { factor = 1, inverse } = this.spec;
    const number = inverse ? factor / value : factor * value;
    if (!Number.isFinite(number)) return "inf";
    // A number with few enough digits to have been typed keeps them all.
    const typed = Number(number.toPrecision(10));
    const rounded =
      typed === Number(number.toPrecision(14)) ? typed : Number(number.toPrecision(6));
    const isLong = rounded && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e8);
    return isLong ? rounded.toExponential().replace("+", "") : String(rounded);
  }

  commitTyped() {
    const { factor = 1, inverse, stops, snaps, isWhole } = this.spec;
    const bounds = snaps ? [stops[0], stops[stops.length - 1]] : this.spec.bounds;
    const typed = parseTyped(this.box.value);
    const value = inverse ? factor / typed : typed / factor;
    if (value >= bounds[0] && value <= bounds[1] && (!isWhole || Number.isInteger(value))) {
      const taken = snaps ? stops[nearest(stops, value)] : value;
      this.box.value = this.format(taken);
      this.stage.input.commit(this.spec.setting, taken);
      return;
    }
    const wanted =
      bounds[1] > 1e9
        ? "a positive number, such as 0.01 or 1000"
        : `a ${isWhole ? "whole " : ""}number from ${bounds.join(" to ")}`;
    this.box.setCustomValidity(`Type ${wanted}.`);
    this.box.reportValidity();
  }

  /** @param {SliderSpec} spec @param {number} value */
  update(spec, value) {
    const changed = spec !== this.spec || this.range.ariaValueText !== this.format(value);
    if (!changed) return;
    const typing =
      document.activeElement === this.box && this.box.value !== this.range.ariaValueText;
    this.spec = spec;
    if (!typing || !this.range.ariaValueText) this.box.value = this.format(value);
    this.range.ariaValueText = this.format(value);
    this.box.ariaLabel = `Exact ${spec.symbol || spec.label.toLowerCase()}`;
    refill(this.symbol, [spec.symbol, spec.units], () => [
      spec.units ? menu(spec.units, this.stage.perform) : spec.symbol,
    ]);
    if (this.node.matches(":hover, :focus-within")) this.prefetch();
    if (this.held) return; // the scale must not shift during a drag
    this.stops = spec.stops;
    this.range.max = String(spec.stops.length - 1);
    this.range.valueAsNumber = nearest(spec.stops, value);
    this.zone.hidden = !spec.limit;
    if (spec.limit) {
      const { value: limit, label, title } = spec.limit;
      const share = (spec.stops.findIndex((stop) => stop > limit) - 0.5) / (spec.stops.length - 1);
      this.zone.style.setProperty("--from", String(share));
      this.range.title = title;
      setText(this.zone, label);
    }
  }
}

/** 0,5 is a half. 1,000 is a thousand, but is refused where it may as well be one. @param {string} text */
function parseTyped(text) {
  const plain = text.replace(/\s/g, "").replaceAll("−", "-");
  if (!/^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(plain))
    return Number(plain.replace(",", ".").replace(/^inf.*/i, "Infinity") || Number.NaN);
  const commaIsDecimal = (1.5).toLocaleString().includes(",");
  return commaIsDecimal ? Number.NaN : Number(plain.replaceAll(",", ""));
}

/** @param {number[]} stops @param {number} value */
export function nearest(stops, value) {
  const above = stops.findIndex((stop) => stop >= value);
  if (above <= 0) return above ? stops.length - 1 : 0;
  return value - stops[above - 1] < stops[above] - value ? above - 1 : above;
}

import { BannerBar } from "./banner.js";
import { button, element, refill, setText } from "./dom.js";
import { Formula } from "./formula.js";
import { Panel } from "./panel.js";
import { Slider } from "./slider.js";
import { fillTabs } from "./tabs.js";

/** The stage's elements. Sliders and panels are reused from scene to scene, to keep their state. */
export class Layout {
  /** @type {Panel[]} */
  panels = [];
  /** @type {Map<string, Slider>} */
  sliders = new Map();
  /** The one panel that fills the stage, if any does. @type {Panel | null} */
  enlarged = null;
  title = element("h1");
  formula = new Formula();
  corner = element("div", { class: "options" });
  tabs = element("nav", { class: "tabs", "aria-label": "Views" });
  grid = element("div", { class: "panels" });

  /** @param {Stage} stage */
  constructor(stage) {
    const { buttons, scrubber } = stage.transport;
    this.stage = stage;
    this.banner = new BannerBar(stage.perform);
    this.aside = new BannerBar(stage.perform);
    this.controls = element("div", { class: "controls" }, buttons, scrubber);
    const masthead = element(
      "div",
      { class: "masthead" },
      this.title,
      this.formula.node,
      this.corner,
    );
    const rows = [masthead, this.controls, this.banner.node, this.aside.node, this.tabs, this.grid];
    stage.node.append(...rows);
  }

  /** @param {Scene} scene */
  arrange(scene) {
    const { transport } = this.stage;
    setText(this.title, scene.title);
    this.formula.show(scene.formula);
    transport.buttons.hidden = transport.scrubber.hidden = !scene.runs.length;
    this.#arrangeSliders(scene.sliders);
    this.#arrangePanels(scene.panels);
  }

  /** @param {SliderSpec[]} specs */
  #arrangeSliders(specs) {
    for (const [setting, slider] of this.sliders) {
      if (specs.some((spec) => spec.setting === setting)) continue;
      slider.node.remove();
      this.sliders.delete(setting);
    }
    for (const [i, spec] of specs.entries()) {
      if (this.sliders.has(spec.setting)) continue;
      const slider = new Slider(spec, this.stage);
      this.sliders.set(spec.setting, slider);
      this.controls.children[i + 1].after(slider.node);
    }
  }

  /** @param {PanelSpec[]} specs */
  #arrangePanels(specs) {
    const spare = new Set(this.panels);
    const isAnotherView =
      this.panels.map(({ spec }) => spec.kind).join() !== specs.map(({ kind }) => kind).join();
    this.panels = specs.map((spec) => {
      const alike = [...spare].find(
        (old) => old.spec.kind === spec.kind && old.solid === spec.solid,
      );
      if (!alike) return new Panel(spec, this.stage);
      spare.delete(alike);
      alike.spec = spec;
      return alike;
    });
    for (const panel of spare) panel.remove();
    if (this.enlarged && (spare.has(this.enlarged) || isAnotherView)) this.enlarged = null;
    for (const [i, { node }] of this.panels.entries()) {
      if (this.grid.children[i] !== node)
        this.grid.insertBefore(node, this.grid.children[i] ?? null);
    }
  }

  /** @param {Panel | null} panel */
  enlarge(panel) {
    this.enlarged = panel;
    this.stage.refresh();
  }

  /** Writes what changes with the scene or a click, and not from frame to frame. @param {Moment} now */
  updateLabels(now) {
    const { scene, link, perform } = this.stage;
    fillTabs(this.tabs, this.stage);
    const present = {
      label: scene.presenting ? "Leave presentation" : "Present",
      changes: { present: !scene.presenting },
    };
    const actions = scene.pin ? [scene.pin, present] : [present];
    // A button that is rebuilt between press and release loses its click.
    if (link.isRecording) setText(this.corner, scene.summary);
    else refill(this.corner, actions, () => actions.map((one) => button(one, perform)));
    this.grid.classList.toggle("single", Boolean(this.enlarged));
    this.aside.show(scene.aside);
    for (const panel of this.panels) panel.updateLabels(now);
  }

  remove() {
    for (const panel of this.panels) panel.remove();
    this.formula.observer.disconnect();
  }
}

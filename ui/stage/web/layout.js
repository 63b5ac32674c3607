import { BannerBar } from "./banner.js";
import { button, element, refill, setText } from "./dom.js";
import { Formula } from "./formula.js";
import { Panel } from "./panel.js";
import { Slider } from "./slider.js";
import { fillTabs } from "./tabs.js";
import { withTerms } from "./terms.js";

/** The stage's elements. Sliders and panels are reused from scene to scene, to keep their state. */
export class Layout {
  /** @type {Panel[]} */
  panels = [];
  /** @type {Map<string, Slider>} */
  sliders = new Map();
  /** The number of the one panel that fills the stage, from 1. @type {number | null} */
  figure = null;
  title = element("h1");
  story = element("p", { class: "story" });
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
    const banners = [this.banner.node, this.aside.node];
    stage.node.append(masthead, this.story, this.controls, ...banners, this.tabs, this.grid);
  }

  /** @returns {Panel | null} */
  get enlarged() {
    return (this.figure && this.panels[this.figure - 1]) || null;
  }

  /** Whether there is nothing but one chart and its sliders, as on a slide. */
  get isBare() {
    return this.stage.link.isFramed && Boolean(this.enlarged);
  }

  /** @param {Scene} scene */
  arrange(scene) {
    setText(this.title, scene.title);
    this.formula.show(scene.formula, scene.aboutTheFormula);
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
    for (const [i, { node }] of this.panels.entries()) {
      if (this.grid.children[i] !== node)
        this.grid.insertBefore(node, this.grid.children[i] ?? null);
    }
  }

  /** @param {Panel | null} panel */
  enlarge(panel) {
    this.figure = panel && this.panels.indexOf(panel) + 1;
    this.stage.link.send({ figure: this.figure });
    this.stage.refresh();
  }

  /** A chart that is shown alone keeps only the controls that move it. @param {Scene} scene */
  #hideIdleControls(scene) {
    const [{ transport }, spec] = [this.stage, this.enlarged?.spec];
    const plays = scene.runs.length > 0 && spec?.plays !== false;
    transport.buttons.hidden = transport.scrubber.hidden = !plays;
    for (const [setting, { node }] of this.sliders)
      node.hidden = !(spec?.movedBy?.includes(setting) ?? true);
    this.controls.hidden = this.isBare && !this.controls.querySelector(":scope > :not([hidden])");
  }

  /** @param {Scene} scene */
  #fillCorner(scene) {
    const { link, perform, tour } = this.stage;
    const actions = [
      ...(scene.presenting ? [] : [{ label: "New here?", run: () => tour.start() }]),
      ...(scene.pin ? [scene.pin] : []),
      {
        label: scene.presenting ? "Leave presentation" : "Present",
        changes: { present: !scene.presenting },
      },
    ];
    const summary = tour.isOn ? "" : scene.summary;
    // A button that is rebuilt between press and release loses its click.
    refill(this.corner, link.isRecording ? summary : actions, () =>
      link.isRecording ? [summary] : actions.map((one) => button(one, perform)),
    );
    this.corner.classList.toggle("invites", !scene.presenting);
  }

  /** Writes what changes with the scene or a click, and not from frame to frame. @param {Moment} now */
  updateLabels(now) {
    const { scene, node } = this.stage;
    fillTabs(this.tabs, this.stage);
    this.#fillCorner(scene);
    this.#hideIdleControls(scene);
    refill(this.story, scene.story, () => withTerms(scene.story, scene.glossary));
    for (const outer of [node, document.body]) outer.classList.toggle("bare", this.isBare);
    this.grid.classList.toggle("single", Boolean(this.enlarged));
    this.aside.show(scene.aside, scene.glossary);
    for (const panel of this.panels) panel.updateLabels(now);
  }

  remove() {
    for (const panel of this.panels) panel.remove();
    this.formula.observer.disconnect();
  }
}

import { BannerBar } from "./banner.js";
import { memory, open } from "./decode.js";
import { button, element, refill, setText } from "./dom.js";
import { Formula } from "./formula.js";
import { spreadOut } from "./model.js";
import { Pace } from "./pace.js";
import { Panel } from "./panel.js";
import { frameAt, Playhead } from "./playhead.js";
import { updateResults } from "./results.js";
import { Slider } from "./slider.js";
import { fillTabs } from "./tabs.js";
import { Theme } from "./theme.js";
import { bringLineIntoView, toolBanner, withEdit } from "./tools.js";
import { Transport } from "./transport.js";
import { Turns } from "./turns.js";

const LONGEST_TICK = 0.1; // seconds; a stall must not skip the first steps
const RESULTS_EVERY = 150; // milliseconds, while playing

/** @type {ReturnType<typeof memory<Pace>>} */
const paces = memory();

/** Plays a scene, and turns what the user does into changes of settings. */
export class Stage {
  playhead = new Playhead();
  turns = new Turns(() => this.link.busy || this.dragging !== null);
  /** @type {Panel[]} */
  panels = [];
  /** @type {Map<string, Slider>} */
  sliders = new Map();
  /** Values the user has set that the scene does not reflect yet. @type {Record<string, Loose>} */
  ahead = {};
  /** @type {string | null} */
  dragging = null;
  /** @type {Sweep | null} */
  sweep = null;
  /** @type {string | null} */
  tool = null;
  /** The class of a point added by hand. */
  brush = 0;
  revealed = false;
  /** The one panel that fills the stage, if any does. @type {Panel | null} */
  enlarged = null;
  /** The scene as it came, while parts of it are hidden. @type {Scene | null} */
  #whole = null;
  #revealedKey = "";
  replaysOnAnswer = false;
  font = { size: 13, family: "sans-serif" };
  #frameRequest = 0;
  #lastTick = 0;
  #lastResults = 0;
  #leaveOnEscape = (/** @type {KeyboardEvent} */ { key }) => {
    if (key !== "Escape") return;
    if (this.enlarged) this.enlarge(null);
    else if (this.scene.presenting) this.link.send({ present: false }, null);
  };
  #described = false;
  #stale = true;

  /** @param {HTMLElement} parent @param {Scene} scene @param {Link} link */
  constructor(parent, scene, link) {
    this.link = link;
    this.scene = scene;
    this.theme = Theme.around(parent);
    const perform = (/** @type {Action} */ action) => this.perform(action);
    this.transport = new Transport(this.playhead, () => {
      // A line that is held by hand does not move, so playing lets go of it.
      if (this.tool === "hand") perform({ label: "", run: () => this.pickUp(null) });
      this.redraw();
    });
    this.banner = new BannerBar(perform);
    this.aside = new BannerBar(perform);
    this.title = element("h1");
    this.formula = new Formula();
    this.corner = element("div", { class: "options" });
    this.controls = element(
      "div",
      { class: "controls" },
      this.transport.buttons,
      this.transport.scrubber,
    );
    this.tabs = element("nav", { class: "tabs", "aria-label": "Views" });
    this.grid = element("div", { class: "panels" });
    this.node = element(
      "div",
      { class: "stage" },
      element("div", { class: "masthead" }, this.title, this.formula.node, this.corner),
      this.controls,
      this.banner.node,
      this.aside.node,
      this.tabs,
      this.grid,
    );
    Object.assign(this.node, { stage: this });
    parent.append(this.node);
    document.addEventListener("keydown", this.#leaveOnEscape);
    if (!scene.waits && !scene.concealed) this.playhead.begin();
    this.now = this.#moment();
    this.show(scene);
  }

  get isConcealed() {
    return this.#whole !== null;
  }

  reveal() {
    if (!this.#whole) return;
    this.#revealedKey = this.scene.playbackKey;
    this.show(this.#whole);
  }

  /** @param {Panel | null} panel */
  enlarge(panel) {
    this.perform({ label: "", run: () => (this.enlarged = panel) });
  }

  /** @param {Scene} whole */
  show(whole) {
    this.#whole = whole.concealed && whole.playbackKey !== this.#revealedKey ? whole : null;
    const scene = this.#whole ? { ...whole, ...whole.concealed } : whole;
    const settled = !this.link.busy && this.dragging === null;
    if (scene.playbackKey !== this.scene.playbackKey) this.tool = null;
    if (!scene.panels.some(({ tools }) => tools?.includes(this.tool ?? ""))) this.tool = null;
    if (
      scene.playbackKey !== this.scene.playbackKey ||
      (settled && this.replaysOnAnswer && !this.tool)
    )
      this.playhead.begin();
    if (scene.playbackKey !== this.scene.playbackKey && scene.waits) this.playhead.seek(0);
    if (settled) [this.ahead, this.replaysOnAnswer] = [{}, false];

    this.scene = scene;

    this.theme = Theme.around(this.node.parentElement ?? this.node);
    this.theme.applyTo(this.node);
    for (const node of [this.node, document.body])
      node.classList.toggle("presenting", scene.presenting);
    const { fontSize, fontFamily } = getComputedStyle(this.node);
    this.font = { size: Math.round(0.87 * Number.parseFloat(fontSize)), family: fontFamily };
    setText(this.title, scene.title);
    this.formula.show(scene.formula);
    this.transport.buttons.hidden = this.transport.scrubber.hidden = !scene.runs.length;
    this.#arrangeSliders();
    this.#arrangePanels();
    this.#described = false;
    this.now = this.#moment();
    this.turns.advance();
    this.redraw();
  }

  #arrangeSliders() {
    const specs = this.scene.sliders;
    for (const [setting, slider] of this.sliders) {
      if (specs.some((spec) => spec.setting === setting)) continue;
      slider.node.remove();
      this.sliders.delete(setting);
    }
    for (const [i, spec] of specs.entries()) {
      if (this.sliders.has(spec.setting)) continue;
      const slider = new Slider(spec, this);
      this.sliders.set(spec.setting, slider);
      this.controls.children[i + 1].after(slider.node);
    }
  }

  #arrangePanels() {
    const spare = new Set(this.panels);
    const kinds = (/** @type {PanelSpec[]} */ specs) => specs.map(({ kind }) => kind).join();
    const isAnotherView = kinds(this.panels.map(({ spec }) => spec)) !== kinds(this.scene.panels);
    this.panels = this.scene.panels.map((spec) => {
      const alike = [...spare].find(
        (panel) => panel.spec.kind === spec.kind && panel.solid === spec.solid,
      );
      if (!alike) return new Panel(spec, this);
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

  /** @param {Action} action */
  perform(action) {
    action.run?.();
    if (action.changes) this.link.send(action.changes, null);
    this.#described = false;
    this.redraw();
  }

  /** @param {string | null} tool */
  pickUp(tool) {
    this.tool = tool;
    this.revealed = false;
    this.brush = 0;
    if (tool === "hand") {
      this.playhead.seek(0);
      bringLineIntoView(this);
    }
    if (tool === "edit") this.playhead.finish();
  }

  /** A value on its way, with the hand still on it. @param {string} setting @param {Loose} value */
  slide(setting, value) {
    this.ahead[setting] = value;
    this.dragging = setting;
    if (setting !== "start") this.reveal();
    const drawnHere =
      ["threshold", "probe"].includes(setting) ||
      (setting === "learning_rate" && this.#sweepStop());
    if (!drawnHere) this.link.send(this.#change(setting, value), setting);
    this.redraw();
  }

  /** @param {string} setting @param {Loose} value */
  settle(setting, value) {
    if (setting !== "start") this.reveal();
    this.ahead[setting] = value;
    this.dragging = null;
    this.link.send(this.#change(setting, value), null);
    this.redraw();
  }

  /** The browser took the gesture away, as for a scroll: nothing is set. */
  abandon() {
    if (this.dragging === null) return;
    delete this.ahead[this.dragging];
    this.dragging = null;
    this.link.withdraw();
    this.redraw();
  }

  /** @param {string} setting @param {Loose} value */
  #change(setting, value) {
    return { [setting]: setting === "start" ? spreadOut(this.now.model, value) : value };
  }

  /** Fetches the run at every stop of the rate slider, so that dragging it needs no round trip. */
  async prepareSweep() {
    const name = this.scene.sweep;
    if (!name || this.sweep?.name === name) return;
    const awaited = { name, stops: null };
    this.sweep = awaited;
    const sweep = await this.link.fetchSweep();
    if (this.sweep === awaited) this.sweep = sweep ?? { name, stops: [] };
  }

  #sweepStop() {
    if (this.sweep?.name !== this.scene.sweep) return undefined;
    return this.sweep?.stops?.find(({ rate }) => rate === this.ahead.learning_rate);
  }

  /** @returns {Moment} */
  #moment() {
    const { scene, ahead, playhead, tool } = this;
    const swept = this.#sweepStop()?.run;
    const runners = scene.runs.map(({ trace: part, ...looks }) => {
      /** @type {Trace} */
      const trace = swept ?? open(part);
      const frame = tool === "hand" ? 0 : frameAt(trace.steps, playhead.position);
      const nextIsAdjacent = playhead.playing && trace.steps[frame + 1] === trace.steps[frame] + 1;
      return { trace, frame, onward: nextIsAdjacent ? playhead.position % 1 : 0, ...looks };
    });
    const ghosts = (this.isConcealed ? [] : scene.pins).flatMap((pin) => {
      /** @type {Trace | null} */
      const trace = pin.trace && open(pin.trace);
      const frame = trace ? frameAt(trace.steps, playhead.position) : 0;
      const theta = trace?.thetas[frame] ?? pin.optimum;
      return theta ? { ...pin, trace, frame, theta } : [];
    });
    const start = ahead.start ?? runners[0]?.trace.thetas[0];
    const points = open(scene.points);
    return {
      scene,
      model: open(scene.model),
      points: this.dragging === "edits" ? withEdit(points, ahead.edits.at(-1)) : points,
      runners: this.isConcealed ? runners.slice(0, 1).map(({ color, ...one }) => one) : runners,
      ghosts,
      isConcealed: this.isConcealed,
      theta:
        tool === "hand"
          ? start
          : (runners[0]?.trace.thetas[runners[0].frame] ?? scene.optimum.theta),
      start,
      probe: scene.probe && (ahead.probe ?? scene.probe),
      threshold: ahead.threshold ?? scene.threshold,
      tool,
      showsOptimum: scene.optimum.exists && (tool === "hand" ? this.revealed : !this.isConcealed),
      valueOf: (setting) =>
        ahead[setting] ?? scene.sliders.find((spec) => spec.setting === setting)?.value,
    };
  }

  redraw() {
    this.#stale = true;
    this.#requestFrame();
  }

  #requestFrame() {
    this.#frameRequest ||= requestAnimationFrame((time) => {
      this.#frameRequest = 0;
      const seconds = Math.min((time - this.#lastTick) / 1000, LONGEST_TICK);
      this.#lastTick = time;
      if (this.playhead.playing || this.playhead.position > 0) this.reveal();
      const advances = this.playhead.playing && this.scene.runs.length > 0;
      if (advances && this.isDrawn) this.playhead.advance(seconds, this.pace);
      this.draw();
      if (!this.playhead.playing || time - this.#lastResults > RESULTS_EVERY) {
        this.#lastResults = time;
        updateResults(this.now);
      }
      if (advances) this.#requestFrame();
    });
  }

  get pace() {
    const { runners, model } = this.now;
    const traces = runners.map(({ trace }) => trace);
    const build = () => new Pace(traces, model, this.scene.optimum.theta);
    return paces(this, [traces.length, ...traces], build);
  }

  /** @returns {Banner} */
  #verdict() {
    const verdict = this.#sweepStop()?.banner ?? this.scene.banner;
    if (this.isConcealed) {
      const run = () => {
        this.reveal();
        if (!this.scene.waits) this.playhead.begin();
      };
      return { ...verdict, actions: [{ label: "Show me", run }] };
    }
    const hasEnded = this.now.runners.every(({ trace, frame }) => frame === trace.steps.length - 1);
    return hasEnded ? verdict : { ...verdict, ...verdict.forecast };
  }

  /** Plotly has finished with a panel, mostly within the frame that asked. @param {Panel} panel */
  drawn(panel) {
    if (this.panels.includes(panel) && !this.#stale) panel.draw(this.now);
    this.#sayIfBusy();
  }

  #sayIfBusy() {
    this.node.ariaBusy = String(this.link.busy || this.scene.unfinished || !this.isDrawn);
  }

  /** Whether the picture shows the latest scene and everything done since. */
  get isCurrent() {
    return !this.#stale && this.isDrawn;
  }

  get isDrawn() {
    return this.panels.every((panel) => panel.isDrawn);
  }

  draw() {
    const now = this.#moment();
    this.now = now;
    this.#stale = false;
    if (!this.#described) this.#describe();
    const timelines = now.runners.map(({ trace }) => trace.steps);
    if (timelines.length)
      this.transport.update(
        timelines.reduce((a, b) => (a[a.length - 1] >= b[b.length - 1] ? a : b)),
        now.runners.some(({ trace }) => trace.budget),
        this.isConcealed,
      );
    for (const spec of now.scene.sliders)
      this.sliders.get(spec.setting)?.update(spec, now.valueOf(spec.setting));
    this.banner.show(toolBanner(this) ?? this.#verdict());
    for (const panel of this.panels) panel.draw(now);
    this.#sayIfBusy();
  }

  /** What changes with the scene or a click, and not from frame to frame. */
  #describe() {
    const { scene, link } = this;
    this.#described = true;
    const perform = (/** @type {Action} */ action) => this.perform(action);
    fillTabs(this.tabs, this);
    const present = {
      label: scene.presenting ? "Leave presentation" : "Present",
      changes: { present: !scene.presenting },
    };
    const actions = [...(scene.pin ? [scene.pin] : []), present];
    // A button that is rebuilt between press and release loses its click.
    refill(this.corner, link.isRecording ? scene.summary : actions, () =>
      link.isRecording ? [scene.summary] : actions.map((one) => button(one, perform)),
    );
    this.grid.classList.toggle("single", Boolean(this.enlarged));
    this.aside.show(scene.aside);
    for (const panel of this.panels) panel.describe(panel.spec, this.now);
  }

  remove() {
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = -1;
    document.removeEventListener("keydown", this.#leaveOnEscape);
    for (const panel of this.panels) panel.remove();
    document.body.classList.remove("presenting");
    this.formula.observer.disconnect();
    this.node.remove();
  }
}

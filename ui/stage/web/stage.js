import { Concealment } from "./concealment.js";
import { memoized } from "./decode.js";
import { element } from "./dom.js";
import { Input } from "./input.js";
import { Layout } from "./layout.js";
import { momentOf, verdictAt } from "./moment.js";
import { Pace } from "./pace.js";
import { Playhead } from "./playhead.js";
import { updateResults } from "./results.js";
import { Theme } from "./theme.js";
import { toolBanner } from "./tools.js";
import { Tour } from "./tour.js";
import { Transport } from "./transport.js";

const LONGEST_TICK = 0.1; // seconds; a stall must not skip the first steps
const RESULTS_EVERY = 150; // milliseconds, while playing

/** Plays a scene. It takes each new one from its link, and runs the frame loop that draws it. */
export class Stage {
  node = element("div", { class: "stage" });
  playhead = new Playhead();
  input = new Input(this);
  concealment = new Concealment(this);
  tour = new Tour(this);
  /** "edit" or "hand", from tools.js. @type {string | null} */
  tool = null;
  /** The class of a point that is added by hand. */
  brush = 0;
  isOptimumRevealed = false;
  replaysOnAnswer = false;
  font = { size: 13, family: "sans-serif" };
  #frameRequest = 0;
  #lastTick = 0;
  #lastResults = 0;
  #needsDraw = true;
  #needsLabels = true;
  #leaveOnEscape = (/** @type {KeyboardEvent} */ { key }) => {
    if (key !== "Escape" || this.layout.isBare || document.querySelector("[role=dialog]")) return;
    if (this.tour.isOn) this.tour.end();
    else if (this.layout.enlarged) this.layout.enlarge(null);
    else if (this.scene.presenting) this.link.send({ present: false });
  };
  perform = (/** @type {Action} */ action) => {
    action.run?.();
    if (action.changes) this.link.send(action.changes);
    this.refresh();
  };

  /** @param {HTMLElement} parent @param {Scene} scene @param {Link} link */
  constructor(parent, scene, link) {
    this.link = link;
    this.scene = scene;
    this.theme = Theme.around(parent);
    this.transport = new Transport(this.playhead, () => {
      if (this.tool === "hand") this.tool = null; // a line that is fitted by hand does not play
      this.refresh();
    });
    this.layout = new Layout(this);
    parent.append(Object.assign(this.node, { stage: this }));
    document.addEventListener("keydown", this.#leaveOnEscape);
    if (!scene.waits && !scene.concealed) this.playhead.begin();
    this.now = momentOf(this);
    this.connect(link, scene);
  }

  /** Takes its scenes from this link from now on. @param {Link} link @param {Scene} scene */
  connect(link, scene) {
    this.link = link;
    link.show = (next) => this.show(next);
    this.layout.figure = scene.enlarged;
    this.show(scene);
  }

  /** @param {Scene} whole */
  show(whole) {
    const scene = this.concealment.apply(whole);
    const isAnotherRun = scene.playbackKey !== this.scene.playbackKey;
    const isAnswered = !this.input.isBusy;
    const offersTool = scene.panels.some(({ tools }) => tools?.includes(this.tool ?? ""));
    if (isAnotherRun || !offersTool) this.tool = null;
    if (isAnotherRun || (isAnswered && this.replaysOnAnswer && !this.tool)) this.playhead.begin();
    // The end of a run has no next step, so a view of that is opened at the start.
    const needsAStep = scene.isAboutTheNextStep && !this.scene.isAboutTheNextStep;
    const hasEnded = this.playhead.position === Number.POSITIVE_INFINITY;
    if ((isAnotherRun && scene.waits) || (needsAStep && hasEnded)) this.playhead.seek(0);
    if (isAnswered) [this.input.pending, this.replaysOnAnswer] = [{}, false];
    this.scene = scene;

    this.theme = Theme.around(this.node.parentElement ?? this.node);
    this.theme.applyTo(this.node);
    for (const node of [this.node, document.body])
      node.classList.toggle("presenting", scene.presenting);
    const { fontSize, fontFamily } = getComputedStyle(this.node);
    this.font = { size: Math.round(0.87 * Number.parseFloat(fontSize)), family: fontFamily };
    if (!this.link.isRecording && !this.link.busy) this.layout.figure = scene.enlarged;
    this.layout.arrange(scene);
    this.now = momentOf(this);
    this.input.edits.advance();
    this.refresh();
  }

  get panels() {
    return this.layout.panels;
  }

  get pace() {
    const { runners, model, scene } = this.now;
    const traces = runners.map(({ trace }) => trace);
    return memoized(this, "pace", traces, () => new Pace(traces, scene.optimum.theta, model));
  }

  get isDrawn() {
    return this.panels.every((panel) => panel.isDrawn);
  }

  /** Whether the picture shows the latest scene and everything done since. */
  get isCurrent() {
    return !this.#needsDraw && this.isDrawn;
  }

  /** Redraws the buttons and labels as well as the picture. */
  refresh() {
    this.#needsLabels = true;
    this.redraw();
  }

  redraw() {
    this.#needsDraw = true;
    this.#requestFrame();
  }

  #requestFrame() {
    this.#frameRequest ||= requestAnimationFrame((time) => {
      this.#frameRequest = 0;
      const seconds = Math.min((time - this.#lastTick) / 1000, LONGEST_TICK);
      this.#lastTick = time;
      if (this.playhead.playing || this.playhead.position > 0) this.concealment.reveal();
      const advances = this.playhead.playing && this.scene.runs.length > 0;
      if (advances && this.isDrawn) this.playhead.advance(seconds, this.pace);
      if (advances) this.tour.keepTime();
      this.draw();
      const isDue = !this.playhead.playing || time - this.#lastResults > RESULTS_EVERY;
      if (isDue && !this.tour.isOn) {
        this.#lastResults = time;
        updateResults(this.now, this.input.dragging !== null);
      }
      if (advances) this.#requestFrame();
    });
  }

  draw() {
    const [now, { layout }] = [momentOf(this), this];
    this.now = now;
    if (this.#needsLabels) layout.updateLabels(now);
    this.#needsDraw = this.#needsLabels = false;
    if (now.runners.length) this.transport.update(now);
    for (const spec of now.scene.sliders)
      layout.sliders.get(spec.setting)?.update(spec, now.valueOf(spec.setting));
    const ofTool = toolBanner(this); // it may name a user's columns without quotation marks
    if (ofTool) layout.banner.show(ofTool);
    else layout.banner.show(this.concealment.banner ?? verdictAt(now), now.scene.glossary);
    for (const panel of this.panels) panel.draw(now);
    this.#sayIfBusy();
  }

  /** Plotly has finished with a panel, mostly within the frame that asked. @param {Panel} panel */
  onPlotted(panel) {
    if (this.panels.includes(panel) && !this.#needsDraw) panel.draw(this.now);
    this.#sayIfBusy();
  }

  #sayIfBusy() {
    this.node.ariaBusy = String(this.link.busy || this.scene.unfinished || !this.isDrawn);
  }

  remove() {
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = -1; // so that no frame is requested again
    document.removeEventListener("keydown", this.#leaveOnEscape);
    document.body.classList.remove("presenting", "bare");
    this.tour.remove();
    this.layout.remove();
    this.node.remove();
  }
}

import { EditQueue } from "./edit-queue.js";
import { asStart } from "./model.js";

const DRAWN_WITHOUT_PYTHON = ["threshold", "probe"];

/** What the user sets with a slider or on a chart, from the first move until Python has answered. */
export class Input {
  /** The values that the scene may not reflect yet, by setting. @type {Record<string, Loose>} */
  pending = {};
  /** The setting that is being dragged. @type {string | null} */
  dragging = null;
  edits = new EditQueue(() => this.isBusy);

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  get isBusy() {
    return this.stage.link.busy || this.dragging !== null;
  }

  /** Previews a value. @param {string} setting @param {Loose} value */
  drag(setting, value) {
    this.#set(setting, value, setting);
    this.stage.link.prefetcher?.moveTo(setting, value, "held");
  }

  /** Makes the change, and ends any drag. @param {string} setting @param {Loose} value */
  commit(setting, value) {
    this.#set(setting, value, null);
  }

  /** The browser took the gesture away, as for a scroll, so nothing is set. */
  cancel() {
    if (this.dragging === null) return;
    delete this.pending[this.dragging];
    this.dragging = null;
    this.stage.link.cancelDrag?.();
    this.stage.redraw();
  }

  /** @param {string} setting @param {Loose} value @param {string | null} dragging */
  #set(setting, value, dragging) {
    const { stage } = this;
    if (setting !== "start") stage.concealment.reveal();
    this.pending[setting] = value;
    this.dragging = dragging;
    const sent = setting === "start" && stage.scene.model ? asStart(stage.now.model, value) : value;
    if (!dragging || !DRAWN_WITHOUT_PYTHON.includes(setting))
      stage.link.send({ [setting]: sent }, dragging);
    stage.redraw();
  }
}

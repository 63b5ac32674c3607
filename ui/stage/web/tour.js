import { button, element, refill } from "./dom.js";
import { Player } from "./player.js";
import { withTerms } from "./terms.js";

/** From ui/lessons/tour.py. @typedef {{title: string, text: string, lit: number[], over: number, recording: number, take: number, until: number, speed: number}} Card */

const REST = 1400; // milliseconds, before a card's run plays again

/**
 * Explains the stage a chart at a time. It plays recorded runs in place of the user's own, so it
 * changes no setting, and it ends by putting back what was there.
 */
export class Tour {
  /** What the user had. @type {{link: Link, scene: Scene, playhead: object} | null} */
  #own = null;
  /** @type {{cards: Card[], recordings: {takes: import("./player.js").Take[]}[]}} */
  #script = { cards: [], recordings: [] };
  #index = 0;
  #replay = 0;
  #isStarting = false;
  #card = element("section", { class: "card", "aria-label": "Tour", tabindex: "-1" });
  #words = element("div", { "aria-live": "polite" });
  #buttons = element("div", { class: "actions" });
  /** The sidebar and the menus act on the user's own run. */
  #endIfOutside = (/** @type {Event} */ { target }) => {
    const isControl =
      target instanceof Element && target.closest("a, button, input, summary, label");
    if (isControl && !this.stage.node.contains(target)) this.end();
  };

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.#card.append(this.#words, this.#buttons);
  }

  get isOn() {
    return this.#own !== null;
  }

  async start() {
    const { stage } = this;
    if (this.isOn || this.#isStarting) return;
    this.#isStarting = true;
    try {
      if (!this.#script.cards.length) this.#script = await stage.link.fetchTour?.();
    } catch {
      return; // the server is out of reach, and Streamlit says so
    } finally {
      this.#isStarting = false;
    }
    if (!stage.node.isConnected) return;
    const { position, playing, speed } = stage.playhead;
    const scene = stage.concealment.hidden ?? stage.scene;
    const own = { link: stage.link, scene, playhead: { position, playing, speed } };
    own.link.show = (next) => (own.scene = next);
    this.#own = own;
    const player = new Player(this.#script.recordings[0].takes);
    stage.connect(player, player.scene);
    stage.layout.grid.append(this.#card);
    addEventListener("pointerdown", this.#endIfOutside, true);
    this.#show(0);
    this.#card.focus({ preventScroll: true });
  }

  /** @param {number} index */
  #show(index) {
    const [{ stage }, { cards, recordings }] = [this, this.#script];
    const { title, text, lit, over, recording, take, speed } = cards[index];
    this.#index = index;
    clearTimeout(this.#replay);
    /** @type {Player} */ (stage.link).open(recordings[recording].takes, take);
    stage.playhead.speed = speed;
    if (!stage.playhead.playing) stage.playhead.seek(cards[index].until); // with reduced motion

    for (const outer of [stage.node, document.body]) outer.classList.add("touring");
    stage.node.classList.toggle("with-verdict", lit.length > 1);
    for (const [i, { node }] of stage.panels.entries())
      node.classList.toggle("dim", !lit.includes(i));
    this.#card.dataset.over = String(over);
    this.#words.replaceChildren(
      element("p", { class: "count" }, `${index + 1} of ${cards.length}`),
      element("h2", {}, title),
      element("p", {}, ...withTerms(text, stage.scene.glossary)),
    );
    const isLast = index === cards.length - 1;
    const actions = [
      {
        label: isLast ? "Finish" : "Next",
        run: () => (isLast ? this.end() : this.#show(index + 1)),
      },
      { label: "Back", run: () => this.#show(index - 1), disabled: !index },
      ...(isLast ? [] : [{ label: "End the tour", run: () => this.end() }]),
    ];
    refill(this.#buttons, index, () => actions.map((one) => button(one, stage.perform)));
    stage.draw(); // so that everything is in its place before the scroll
    const subject = lit.length > 1 ? stage.layout.controls : stage.panels[lit[0]].node;
    const isCovered = getComputedStyle(this.#card).position === "fixed"; // as on a phone
    subject.scrollIntoView({ block: isCovered ? "start" : "nearest" });
  }

  /** A card's run plays again and again, for as long as it is being read. */
  keepTime() {
    if (!this.isOn) return;
    const [{ playhead }, { until }] = [this.stage, this.#script.cards[this.#index]];
    if (!playhead.playing || playhead.position < until) return;
    playhead.seek(until);
    clearTimeout(this.#replay);
    this.#replay = setTimeout(() => {
      if (playhead.position !== until || playhead.playing) return; // the user has taken over
      playhead.begin();
      this.stage.redraw();
    }, REST);
  }

  end() {
    const [{ stage }, own] = [this, this.#own];
    if (!own) return;
    this.remove();
    stage.node.classList.remove("touring", "with-verdict");
    for (const { node } of stage.panels) node.classList.remove("dim");
    stage.connect(own.link, own.scene);
    Object.assign(stage.playhead, own.playhead);
    stage.draw();
    stage.layout.corner.querySelector("button")?.focus();
  }

  remove() {
    this.#own = null;
    document.body.classList.remove("touring");
    clearTimeout(this.#replay);
    removeEventListener("pointerdown", this.#endIfOutside, true);
    this.#card.remove();
  }
}

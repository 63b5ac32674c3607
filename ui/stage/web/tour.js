import { button, element, refill } from "./dom.js";
import { Player } from "./player.js";
import { prefersStillness } from "./playhead.js";
import { withTerms } from "./terms.js";

/** From ui/lessons/tour.py. @typedef {{title: string, text: string, lit: number[], over: number, recording: number, take: number, until: number, speed: number}} Card */

const REST = 1300; // milliseconds, at the start and at the end of a card's run
const TURNS = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * Explains the stage a chart at a time. It plays recorded runs in place of the user's own, so it
 * changes no setting, and it ends by putting back what was there.
 */
export class Tour {
  /** What the user had. @type {{link: Link, scene: Scene, playhead: object, tool: string | null} | null} */
  #own = null;
  /** @type {{cards: Card[], recordings: {takes: import("./player.js").Take[]}[]}} */
  #script = { cards: [], recordings: [] };
  #index = 0;
  #timer = 0;
  #isStarting = false;
  #card = element("section", { class: "card", "aria-label": "Tour", tabindex: "-1" });
  #words = element("div", { "aria-live": "polite" });
  #buttons = element("div", { class: "actions" });
  #end = () => this.end();
  /** The menus, like Back, lead away from it. */
  #endIfOutside = (/** @type {Event} */ { target }) => {
    const isControl =
      target instanceof Element && target.closest("a, button, input, summary, label");
    if (isControl && !this.stage.node.contains(target)) this.end();
  };

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.#card.append(this.#words, this.#buttons);
    this.#card.onkeydown = ({ key, target }) => {
      if (key === "Enter" && target === this.#card) this.#buttons.querySelector("button")?.click();
      const next = this.#index + TURNS[/** @type {keyof typeof TURNS} */ (key)];
      if (this.#script.cards[next]) this.#show(next);
    };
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
    const own = {
      link: stage.link,
      scene,
      playhead: { position, playing, speed },
      tool: stage.tool,
    };
    own.link.show = (next) => (own.scene = next);
    this.#own = own;
    const player = new Player(this.#script.recordings[0].takes);
    stage.connect(player, player.scene);
    stage.layout.grid.append(this.#card);
    addEventListener("pointerdown", this.#endIfOutside, true);
    addEventListener("popstate", this.#end);
    document.body.classList.add("touring");
    this.#show(0);
  }

  /** @param {number} index */
  #show(index) {
    const [{ stage }, { cards, recordings }] = [this, this.#script];
    const { lit, over, recording, take, speed } = cards[index];
    const isLast = index === cards.length - 1;
    this.#index = index;
    /** @type {Player} */ (stage.link).open(recordings[recording].takes, take);
    stage.playhead.speed = speed;
    this.#playFromTheStart();
    this.#light(lit, isLast);
    this.#card.dataset.over = String(over);
    this.#write(index, isLast);
    stage.draw(); // so that everything is in its place before the scroll
    const subject = isLast ? stage.layout.controls : stage.panels[lit[0]].node;
    const isCovered = getComputedStyle(this.#card).position === "fixed"; // as on a phone
    subject.scrollIntoView({ block: isCovered ? "start" : "nearest" });
    this.#card.scrollIntoView({ block: "nearest" });
  }

  /**
   * The first of the `lit` charts is the card's subject. Until the user `hasTheControls`, another
   * learning rate would make the card untrue.
   * @param {number[]} lit @param {boolean} hasTheControls
   */
  #light(lit, hasTheControls) {
    const { node: whole, panels, layout } = this.stage;
    whole.classList.toggle("touring", this.isOn);
    whole.classList.toggle("without-verdict", !hasTheControls);
    for (const { node } of layout.sliders.values()) node.inert = !hasTheControls;
    for (const [i, { node }] of panels.entries()) {
      node.classList.toggle("dim", !lit.includes(i));
      node.classList.toggle("subject", i === lit[0] && !hasTheControls);
    }
  }

  /** @param {number} index @param {boolean} isLast */
  #write(index, isLast) {
    const [{ stage }, { cards }] = [this, this.#script];
    this.#words.replaceChildren(
      element("p", { class: "count" }, `${index + 1} of ${cards.length}`),
      element("h2", {}, cards[index].title),
      element("p", {}, ...withTerms(cards[index].text, stage.scene.glossary)),
    );
    const next = { label: "Next", run: () => this.#show(index + 1) };
    const back = { label: "Back", run: () => this.#show(index - 1), disabled: !index };
    const lessons = { label: "Go on to the lessons", run: () => location.assign("lessons") };
    const actions = isLast
      ? [{ label: "Finish", run: this.#end }, back, lessons]
      : [next, back, { label: "End the tour", run: this.#end }];
    refill(this.#buttons, index, () => actions.map((one) => button(one, stage.perform)));
    // The button that had the focus may now be disabled, and the arrow keys need it here.
    if (!this.#card.contains(document.activeElement)) this.#card.focus({ preventScroll: true });
  }

  /** It acts after a rest, unless the user has moved the playhead by then. @param {() => void} act */
  #afterARest(act) {
    const { playhead } = this.stage;
    const { position } = playhead;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (playhead.position !== position || playhead.playing) return;
      act();
      this.stage.redraw();
    }, REST);
  }

  #playFromTheStart() {
    const { playhead } = this.stage;
    if (prefersStillness()) {
      playhead.seek(this.#script.cards[this.#index].until);
      return;
    }
    playhead.seek(0);
    this.#afterARest(() => playhead.replay());
  }

  /** The stage calls this as it plays. A card's run repeats for as long as the card is read. */
  keepTime() {
    if (!this.isOn) return;
    const [{ playhead }, { until }] = [this.stage, this.#script.cards[this.#index]];
    if (playhead.position < until) return;
    playhead.seek(until);
    this.#afterARest(() => this.#playFromTheStart());
  }

  end() {
    const [{ stage }, own] = [this, this.#own];
    if (!own) return;
    this.remove();
    this.#light([...stage.panels.keys()], true);
    stage.connect(own.link, own.scene);
    Object.assign(stage.playhead, own.playhead);
    stage.tool = own.tool;
    stage.draw();
    stage.layout.corner.querySelector("button")?.focus();
    stage.node.scrollIntoView({ block: "start" });
  }

  remove() {
    this.#own = null;
    document.body.classList.remove("touring");
    clearTimeout(this.#timer);
    removeEventListener("pointerdown", this.#endIfOutside, true);
    removeEventListener("popstate", this.#end);
    this.#card.remove();
  }
}

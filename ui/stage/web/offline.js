import { activateArticle } from "./article.js";
import { parse } from "./decode.js";
import { libraries } from "./libraries.js";
import { Stage } from "./stage.js";

/** A recorded scene, and the sliders' values in it. @typedef {{at: Record<string, number>, scene: Scene}} Take */

/**
 * Stands in for Python, with scenes that it computed ahead.
 * @implements {Link}
 */
class Player {
  busy = false;
  isRecording = true;
  #presses = 0;
  /** @type {(scene: Scene) => void} */
  show = () => {};

  /** @param {Take[]} takes */
  constructor(takes) {
    this.takes = takes;
    this.take = takes[0];
  }

  /** The key changes with each press of a lesson's button, which replays the run. */
  get scene() {
    return { ...this.take.scene, playbackKey: String(this.#presses) };
  }

  /** @param {Take[]} takes @param {number} index */
  open(takes, index) {
    [this.takes, this.take] = [takes, takes[index]];
    this.#presses++;
    this.show(this.scene);
  }

  /** @param {Changes} changes */
  send(changes) {
    const live = Object.keys(this.take.at);
    if (!live.some((name) => name in changes)) return;
    const wanted = { ...this.take.at, ...changes };
    this.take =
      this.takes.find(({ at }) => live.every((name) => at[name] === wanted[name])) ?? this.take;
    this.show(this.scene);
  }
}

/** @param {Loose} katex @param {string} json of the recordings */
export function start(katex, json) {
  Object.assign(libraries, {
    plotly: /** @type {Loose} */ (window).Plotly,
    katex,
    mathOutput: "mathml",
  });
  /** @type {{takes: Take[]}[]} */
  const recordings = parse(json);
  const player = new Player(recordings[0].takes);
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const stage = new Stage(main, player.scene, player);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => stage.show(player.scene);

  const article = /** @type {HTMLElement | null} */ (document.querySelector("article"));
  if (!article) return;
  const places = JSON.parse(article.dataset.takes ?? "[]");
  activateArticle(article, (number) => {
    const [recording, take] = places[number];
    player.open(recordings[recording].takes, take);
  });
}

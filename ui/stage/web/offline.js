import { activateArticle } from "./article.js";
import { parse } from "./decode.js";
import { libraries } from "./libraries.js";
import { Player } from "./player.js";
import { Stage } from "./stage.js";

/** @param {Loose} katex @param {string} json of the recordings */
export function start(katex, json) {
  Object.assign(libraries, {
    plotly: /** @type {Loose} */ (window).Plotly,
    katex,
    mathOutput: "mathml",
  });
  /** @type {{takes: import("./player.js").Take[], isFramed?: boolean}[]} */
  const recordings = parse(json);
  const player = new Player(recordings[0].takes, recordings[0].isFramed);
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

import { activateArticle } from "./article.js";
import { element, refill } from "./dom.js";
import { load } from "./libraries.js";

/** A lesson's text in the app. @param {Component} component */
export default async function mount({ data, parentElement, setStateValue }) {
  await load(data.folder);
  refill(parentElement, data.html, () => {
    const article = element("article", { class: "prose" });
    article.innerHTML = data.html; // from a renderer that writes a teacher's HTML as text
    activateArticle(article, (number) => {
      dispatchEvent(new Event("flush-stage"));
      setStateValue("pressed", { number, at: Date.now() });
    });
    return [article];
  });
}

import { element, shrinkToFit } from "./dom.js";
import { typeset } from "./libraries.js";

/** On a phone the stage is below the text, where a run would play unseen. */
function showStage() {
  const controls = document.querySelector(".stage .controls");
  if (controls && controls.getBoundingClientRect().top > innerHeight / 2)
    controls.scrollIntoView({ block: "start" });
}

/**
 * Typesets a lesson's text, as ui/lessons/text.py wrote it, and wires its buttons.
 * @param {HTMLElement} article @param {(number: number) => void} press
 */
export function activateArticle(article, press) {
  for (const button of article.querySelectorAll("[data-try]"))
    button.addEventListener("click", () => {
      press(Number(button.getAttribute("data-try")));
      showStage();
    });
  for (const formula of article.querySelectorAll(".math")) {
    const isInline = formula.matches(".inline");
    const sheet = element("span");
    try {
      typeset(sheet, (isInline ? "\\textstyle " : "") + formula.textContent);
      formula.replaceChildren(sheet);
    } catch {
      // A teacher's slip in LaTeX leaves that formula as it was typed.
    }
  }
  const fit = () => {
    for (const sheet of /** @type {NodeListOf<HTMLElement>} */ (
      article.querySelectorAll(".math.block > span")
    )) {
      sheet.style.fontSize = "";
      shrinkToFit(sheet, false);
    }
  };
  const refit = () => requestAnimationFrame(() => document.fonts.ready.then(fit));
  new ResizeObserver(refit).observe(article);
}

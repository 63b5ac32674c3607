import { element, refill, shrinkToFit } from "./dom.js";
import { typeset } from "./libraries.js";
import { explainable } from "./terms.js";

const SMALLEST_ON_ONE_LINE = 0.75;

/** The cost in the masthead. Where it does not fit, it shrinks a little and then wraps. */
export class Formula {
  sheet = element("div");
  node = element(
    "div",
    { class: "formula", tabindex: "0", role: "group", "aria-label": "The cost" },
    this.sheet,
  );
  #width = 0;
  observer = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width !== this.#width) requestAnimationFrame(() => this.#fit());
    this.#width = contentRect.width;
  });

  constructor() {
    this.observer.observe(explainable(this.node));
  }

  /** @param {string[]} pieces in LaTeX, between which a line may break @param {string} [about] its symbols */
  show(pieces, about) {
    if (about) this.node.setAttribute("aria-description", about);
    else this.node.removeAttribute("aria-description");
    const build = () =>
      pieces.map((latex) => {
        const piece = element("div");
        typeset(piece, latex);
        return piece;
      });
    if (!refill(this.sheet, pieces, build)) return;
    this.#fit();
    document.fonts.ready.then(() => this.#fit());
  }

  #fit() {
    const { sheet } = this;
    sheet.style.fontSize = "";
    sheet.classList.remove("wrapped");
    sheet.classList.toggle("wrapped", sheet.clientWidth < SMALLEST_ON_ONE_LINE * sheet.scrollWidth);
    shrinkToFit(sheet, false);
  }
}

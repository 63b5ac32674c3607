import { button, element, refill } from "./dom.js";
import { withTerms } from "./terms.js";

const SIGNS = { converged: "✓", diverged: "✕", note: "i", running: "…" };

/** A sentence with its one-click actions. */
export class BannerBar {
  /** @param {(action: Action) => void} perform */
  constructor(perform) {
    this.perform = perform;
    this.sentence = element("p", { role: "status" });
    this.actions = element("div", { class: "actions" });
    this.node = element("div", { class: "banner", tabindex: "-1" }, this.sentence, this.actions);
  }

  /** With no `glossary`, its terms are not marked. @param {Banner | null | undefined} banner @param {Part} [glossary] */
  show(banner, glossary) {
    this.node.hidden = !banner;
    if (!banner) return;
    const { kind, headline, reason, actions } = banner;
    this.node.dataset.kind = kind;
    const sign = SIGNS[/** @type {keyof typeof SIGNS} */ (kind)] ?? "!";
    const marked = (/** @type {string} */ text) => (glossary ? withTerms(text, glossary) : [text]);
    refill(this.sentence, [kind, headline, reason], () => [
      element("span", { class: "sign", "aria-hidden": "true" }, sign),
      element(
        "span",
        {},
        element("strong", {}, ...marked(`${headline}:`)),
        ...marked(` ${reason}.`),
      ),
    ]);
    refill(this.actions, actions, () => actions.map((action) => button(action, this.perform)));
  }
}

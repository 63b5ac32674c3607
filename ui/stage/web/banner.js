import { button, element, refill } from "./dom.js";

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

  /** @param {Banner | null} banner @param {boolean} withActions */
  show(banner, withActions) {
    this.node.hidden = !banner;
    if (!banner) return;
    const { kind, headline, reason } = banner;
    this.node.dataset.kind = kind;
    const sign = SIGNS[/** @type {keyof typeof SIGNS} */ (kind)] ?? "!";
    refill(this.sentence, [kind, headline, reason], () => [
      element("span", { class: "sign", "aria-hidden": "true" }, sign),
      element("span", {}, element("strong", {}, `${headline}:`), ` ${reason}.`),
    ]);
    const actions = withActions ? banner.actions : [];
    refill(this.actions, actions, () => actions.map((action) => button(action, this.perform)));
  }
}

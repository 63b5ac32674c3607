import { button, element, iconButton, refill } from "./dom.js";
import { legendEntry } from "./panel.js";

const DISMISSED = "descent-lab-hint:";

/** Storage may be switched off; a hint then stays dismissed until the page is loaded again. */
const dismissed = {
  here: new Set(),
  /** @param {string} hint */
  has(hint) {
    try {
      return this.here.has(hint) || Boolean(localStorage.getItem(DISMISSED + hint));
    } catch {
      return false;
    }
  },
  /** @param {string} hint */
  add(hint) {
    this.here.add(hint);
    try {
      localStorage.setItem(DISMISSED + hint, "yes");
    } catch {}
  },
};

/** The row above the charts: views or entrants, then topics, pinned runs or a hint. @param {HTMLElement} row @param {import("./stage.js").Stage} stage */
export function fillTabs(row, stage) {
  const { scene, link, theme } = stage;
  const perform = (/** @type {Action} */ action) => stage.perform(action);
  const [tabs, topics] = [scene.tabs, scene.topics].map((all) => (all.length > 1 ? all : []));
  const racers = stage.isConcealed
    ? []
    : scene.runs.flatMap(({ label, color }) =>
        label && color ? { mark: "line", label, color } : [],
      );
  const pins = scene.pins.map(({ letter, label, color, remove }) => ({
    letter,
    label,
    color,
    remove,
  }));
  const isBare = !pins.length && !topics.length && !scene.presenting;
  const hint = isBare && scene.hint && !dismissed.has(scene.hint) ? scene.hint : "";

  const pinned = () =>
    pins.map(({ letter, label, color, remove }) => {
      const entry = legendEntry({ mark: "line", color, label: `${letter}: ${label}` }, theme);
      if (remove && !link.isRecording)
        entry.append(iconButton("close", `Unpin ${letter}`, () => link.send(remove, null)));
      return entry;
    });
  const tip = () =>
    element(
      "span",
      { class: "hint" },
      element("b", {}, "Try this"),
      hint,
      iconButton("close", "Dismiss the hint", () =>
        perform({ label: "", run: () => dismissed.add(hint) }),
      ),
    );
  refill(row, [tabs, topics, racers, pins, hint, theme.dark], () => {
    const aside = [
      ...pinned(),
      ...topics.map((topic) => button(topic, perform)),
      ...(hint ? [tip()] : []),
    ];
    return [
      ...tabs.map((tab) => button(tab, perform)),
      ...racers.map((key) => legendEntry(key, theme)),
      ...(aside.length ? [element("div", { class: "aside" }, ...aside)] : []),
    ];
  });
}

import { button, element, iconButton, refill, stored } from "./dom.js";
import { legendEntry, pinKey } from "./panel.js";

const DISMISSED = "descent-lab-hint:";

/** The hints dismissed since the page was loaded, in case storage is switched off. */
const dismissed = new Set();

/** @param {string} hint */
const isDismissed = (hint) => dismissed.has(hint) || stored("localStorage", DISMISSED + hint);

/** A single tab offers no choice. @param {Action[]} tabs */
const ifSeveral = (tabs) => (tabs.length > 1 ? tabs : []);

/** The row above the charts: views or entrants, then topics, pinned runs or a hint. @param {HTMLElement} row @param {Stage} stage */
export function fillTabs(row, stage) {
  const { scene, link, theme, perform } = stage;
  const [tabs, topics] = [scene.tabs ?? [], scene.topics ?? []].map(ifSeveral);
  const racers = stage.now.isConcealed
    ? []
    : scene.runs.flatMap(({ label, color }) =>
        label && color ? { mark: "line", label, color } : [],
      );
  const pins = scene.pins ?? [];
  const isBare = !pins.length && !topics.length && !scene.presenting;
  const hint = isBare && scene.hint && !isDismissed(scene.hint) ? scene.hint : "";

  const pinned = () =>
    pins.map((pin) => {
      const [{ letter, remove }, entry] = [pin, legendEntry(pinKey(pin), theme)];
      if (remove && !link.isRecording)
        entry.append(iconButton("close", `Unpin ${letter}`, () => link.send(remove)));
      return entry;
    });
  const tip = () =>
    element(
      "span",
      { class: "hint" },
      element("b", {}, "Try this"),
      hint,
      iconButton("close", "Dismiss the hint", () => {
        dismissed.add(hint);
        stored("localStorage", DISMISSED + hint, "yes");
        stage.refresh();
      }),
    );
  // The tabs under the stage are out of sight, so that the first screen stays calm.
  const below =
    scene.presenting || link.isRecording ? null : document.querySelector(".st-key-below");
  const run = () => below?.scrollIntoView({ behavior: "smooth" });
  refill(row, [tabs, topics, racers, pins.map(pinKey), hint, theme.dark, Boolean(below)], () => {
    const aside = [
      ...pinned(),
      ...topics.map((topic) => button(topic, perform)),
      ...(hint ? [tip()] : []),
      ...(below
        ? [button({ label: topics.length ? "Results ↓" : "Results and export ↓", run }, perform)]
        : []),
    ];
    return [
      ...tabs.map((tab) => button(tab, perform)),
      ...racers.map((key) => legendEntry(key, theme, scene.glossary)),
      ...(aside.length ? [element("div", { class: "aside" }, ...aside)] : []),
    ];
  });
}

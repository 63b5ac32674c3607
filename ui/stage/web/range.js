import { isSideways } from "./gestures.js";

/**
 * A range input moves as soon as a finger lands on it, though that finger may be about to scroll.
 * This calls `act` for each new value, but for a finger only once it slides sideways or lifts.
 * @param {HTMLInputElement} range @param {() => void} act
 */
export function onDeliberateInput(range, act) {
  /** A finger that may yet turn out to be scrolling. @type {{from: number[], was: string, wanted?: string} | null} */
  let touch = null;
  const commit = () => {
    const wanted = touch?.wanted;
    touch = null;
    if (wanted === undefined) return;
    range.value = wanted;
    act();
  };
  range.addEventListener("pointerdown", ({ pointerType, clientX, clientY }) => {
    touch = pointerType === "touch" ? { from: [clientX, clientY], was: range.value } : null;
  });
  range.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (touch && isSideways(touch.from, [clientX, clientY])) commit();
  });
  // A scroll cancels the pointer, so this is a tap; the touch itself goes on until it lifts.
  range.addEventListener("pointerup", commit);
  for (const end of ["touchend", "touchcancel"]) range.addEventListener(end, () => (touch = null));
  range.addEventListener("input", () => {
    if (touch) [touch.wanted, range.value] = [range.value, touch.was];
    else act();
  });
}

/** The same for Streamlit's sliders, which hear of a finger only once it is not scrolling. */
export function guardSidebarSliders() {
  /** @type {PointerEvent | null} */
  let landing = null;
  const isOnSlider = (/** @type {Event} */ { target }) =>
    target instanceof Element && target.closest('[data-testid="stSlider"] [role="group"]');
  const passOn = () => {
    landing?.target?.dispatchEvent(new PointerEvent("pointerdown", landing));
    landing = null;
  };
  /** @param {PointerEvent} event */
  const hold = (event) => {
    if (!event.isTrusted || event.pointerType !== "touch" || !isOnSlider(event)) return;
    event.stopPropagation();
    landing = event;
  };
  /** @param {PointerEvent} event */
  const follow = ({ clientX, clientY }) => {
    if (landing && isSideways([landing.clientX, landing.clientY], [clientX, clientY])) passOn();
  };
  document.addEventListener("pointerdown", hold, true);
  document.addEventListener("touchstart", (e) => isOnSlider(e) && e.stopPropagation(), true);
  document.addEventListener("pointermove", follow, true);
  document.addEventListener("pointerup", passOn, true);
  document.addEventListener("pointercancel", () => (landing = null), true);
}

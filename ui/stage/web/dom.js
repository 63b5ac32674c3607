/**
 * Children that are strings become text nodes, so a user's text is never read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {Node[]} cells */
export const tableRow = (...cells) => element("tr", {}, ...cells);

/** @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Rebuilds the children only when `state` has changed, keeping the keyboard's place among them.
 * Says whether it did.
 * @param {Element} target @param {unknown} state @param {() => (Node | string)[]} build
 */
export function refill(target, state, build) {
  const signature = JSON.stringify(state);
  if (shown.get(target) === signature) return false;
  shown.set(target, signature);
  const controls = () => [...target.querySelectorAll("button, summary, select")];
  const focused = document.activeElement ? controls().indexOf(document.activeElement) : -1;
  target.replaceChildren(...build());
  if (focused >= 0) {
    const successor = controls()[focused] ?? controls().at(-1) ?? target.closest("[tabindex]");
    /** @type {HTMLElement | null} */ (successor)?.focus({ preventScroll: true });
  }
  return true;
}

/** @param {Action} action @param {(action: Action) => void} perform */
export function button(action, perform) {
  const made = element("button", { type: "button" }, action.label);
  if (action.pressed !== undefined) made.setAttribute("aria-pressed", String(action.pressed));
  made.disabled = Boolean(action.disabled);
  made.onclick = () => perform(action);
  return made;
}

/** @param {Menu} spec @param {(action: Action) => void} perform */
export function menu(spec, perform) {
  const options = spec.options.map((option) => element("option", {}, option.label));
  const made = element("select", { "aria-label": spec.label, title: spec.label }, ...options);
  made.selectedIndex = spec.chosen;
  made.onchange = () => perform(spec.options[made.selectedIndex]);
  return made;
}

/**
 * Returns what was stored under a name, and stores any new `value`. Storage may be switched off.
 * @param {"localStorage" | "sessionStorage"} storage @param {string} name @param {string} [value]
 */
export function stored(storage, name, value) {
  try {
    const earlier = window[storage].getItem(name);
    if (value !== undefined) window[storage].setItem(name, value);
    return earlier;
  } catch {
    return null;
  }
}

/** A component's row of buttons, which is made when it is first mounted. @param {HTMLElement} parent */
export const buttonRow = (parent) =>
  parent.querySelector(".button-row") ??
  parent.appendChild(element("div", { class: "button-row" }));

/** Whether the app is inside another page, such as a slide. Node.js, in tests, has no address. */
export const isFramed = /[?&]embed=true\b/i.test(globalThis.location?.search ?? "");

const SMALLEST_TYPE = 0.62;

/** The type only ever shrinks, so that it does not pulse during playback. @param {HTMLElement} sheet */
export function shrinkToFit(sheet, inHeightToo = true) {
  const room = /** @type {HTMLElement} */ (sheet.parentElement);
  const down = inHeightToo ? room.clientHeight / sheet.scrollHeight : 1;
  const fits = Math.min(room.clientWidth / sheet.scrollWidth, down);
  const size = Number.parseFloat(sheet.style.fontSize) || 1;
  if (fits < 0.998 && size > SMALLEST_TYPE) {
    sheet.style.fontSize = `${Math.max(0.98 * fits * size, SMALLEST_TYPE)}em`;
    shrinkToFit(sheet, inHeightToo);
  }
}

/** @param {string} icon @param {string} label @param {() => void} act */
export function iconButton(icon, label, act) {
  const made = element("button", {
    type: "button",
    class: `icon ${icon}`,
    "aria-label": label,
    title: label,
  });
  made.onclick = act;
  return made;
}

/** The next of 1, 2, 5, 10, 20, …, or of other `marks` in a decade. @param {number} value */
export function roundUp(value, marks = [1, 2, 5]) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * (marks.find((mark) => mark * decade >= value) ?? 10);
}

export const NUMBERS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 12 });

/** @param {number} value */
export function figure(value, digits = 4) {
  if (!Number.isFinite(value)) return "too large";
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const text =
    size !== 0 && (size < 1e-4 || size >= 1e7)
      ? rounded.toExponential().replace("e+", "e")
      : NUMBERS.format(rounded);
  return text.replaceAll("-", "−");
}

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

/** @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Rebuilds the children only when `state` has changed, keeping the keyboard's place among them.
 * @param {Element} target @param {unknown} state @param {() => (Node | string)[]} build
 */
export function refill(target, state, build) {
  const signature = JSON.stringify(state);
  if (shown.get(target) === signature) return;
  shown.set(target, signature);
  const controls = () => [...target.querySelectorAll("button, select")];
  const focused = document.activeElement ? controls().indexOf(document.activeElement) : -1;
  target.replaceChildren(...build());
  if (focused < 0) return;
  const heir = controls()[focused] ?? controls().at(-1) ?? target.closest("[tabindex]");
  /** @type {HTMLElement | null} */ (heir)?.focus({ preventScroll: true });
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

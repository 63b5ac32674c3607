// Terms of art in the lab's own sentences, each with its definition on hover, focus or tap.

import { memoized, open } from "./decode.js";
import { element } from "./dom.js";

// What stands in quotation marks is a user's own name, whatever it says.
const QUOTED = "(?<![\\p{L}\\d])'.*?'(?![\\p{L}\\d])|“.*?”";
const HOVER_DELAY = 150; // milliseconds, so that a passing pointer opens nothing
const GAP = 6; // pixels

const tip = element("div", { class: "definition", role: "tooltip" });
tip.popover = "manual";
/** The term whose definition is on show. @type {HTMLElement | null} */
let explained = null;
let waiting = 0;

function hide() {
  clearTimeout(waiting);
  if (tip.isConnected) tip.togglePopover(false);
  explained = null;
}

/** Escape closes the definition, and nothing behind it. @param {KeyboardEvent} event */
function hideOnKey(event) {
  if (explained && event.key === "Escape") event.stopPropagation();
  hide();
}

/** @param {HTMLElement} term */
function explain(term) {
  if (!term.isConnected || !term.hasAttribute("aria-description")) return;
  if (!tip.isConnected) {
    document.body.append(tip);
    addEventListener("pointerdown", hide, true);
    addEventListener("keydown", hideOnKey, true);
    addEventListener("scroll", () => explained && explain(explained), true);
  }
  explained = term;
  tip.textContent = term.getAttribute("aria-description");
  tip.togglePopover(true);
  const { left, top, bottom } = term.getBoundingClientRect();
  const above = top - GAP - tip.offsetHeight; // where it hides no slider from its own label
  tip.style.left = `${Math.max(Math.min(left, innerWidth - tip.offsetWidth - GAP), GAP)}px`;
  tip.style.top = `${above > 0 ? above : bottom + GAP}px`;
}

/** Has the element show its `aria-description`, if it has one. @param {HTMLElement} term */
export function explainable(term) {
  term.onmouseenter = () => (waiting = setTimeout(() => explain(term), HOVER_DELAY));
  term.onfocus = term.onclick = () => explain(term);
  term.onmouseleave = term.onblur = hide;
  return term;
}

/**
 * The text as nodes, with the first use of each term marked.
 * @param {string} text @param {Part} glossary from ui/scene/glossary.py
 * @returns {(Node | string)[]}
 */
export function withTerms(text, glossary) {
  /** @type {[pattern: string, definition: string][]} */
  const entries = open(glossary);
  const finder = memoized(entries, "finder", [], () => {
    const terms = entries.map(([pattern]) => `(${pattern})`).join("|");
    return new RegExp(`${QUOTED}|(?<![\\p{L}\\d_])(?:${terms})(?![\\p{L}\\d_])`, "giu");
  });
  // A sentence that is rewritten takes its terms away, and no event says so.
  queueMicrotask(() => explained && !explained.isConnected && hide());
  const [nodes, seen] = [/** @type {(Node | string)[]} */ ([]), new Set([-1])];
  let done = 0;
  for (const found of text.matchAll(finder)) {
    const entry = found.slice(1).findIndex(Boolean);
    if (seen.has(entry)) continue;
    seen.add(entry);
    const term = element("dfn", { tabindex: "0", "aria-description": entries[entry][1] }, found[0]);
    nodes.push(text.slice(done, found.index), explainable(term));
    done = found.index + found[0].length;
  }
  return [...nodes, text.slice(done)];
}

// What Streamlit's page does not do by itself. Mounted once on every page.

import { element, isFramed, stored } from "./dom.js";
import { guardSidebarSliders } from "./range.js";
import { withTerms } from "./terms.js";

const EARLIER_VISIT = "descent-lab-visit";
const UPLOADING = "descent-lab-upload";
const LONGEST_PASTE = 1e6; // characters; Streamlit's socket cannot carry much more

const LEAVES_THE_PAGE = 'a[data-testid*="Nav"], .st-key-next-lesson button';

// These hold the lab's own words. Other cells of a table may hold a user's names.
const OWN_WORDS =
  '.fine-print p, .warnings span, .figures thead th, [aria-label="Quality of fit"] tbody th';

let hasStarted = false;
/** The link that waits until Python has written this page's address. */
let delayed = { number: 0, link: /** @type {HTMLElement | null} */ (null) };
/** Sends a value to Python, through the latest mount. @type {Component["setStateValue"]} */
let send = () => {};

/** @param {string} id */
const byTestId = (id) => document.querySelector(`[data-testid="${id}"]`);

/**
 * One thing done is one step of history. Streamlit takes two for a change of page, the first with
 * the new page's settings on the old page's path, and after Back may push the page just left.
 */
function mergeHistoryEntries() {
  const push = history.pushState.bind(history);
  const replace = history.replaceState.bind(history);
  let next = replace;
  for (const input of ["pointerup", "click", "keydown", "change", "drop", "paste"])
    addEventListener(input, () => (next = push), true);
  addEventListener("popstate", () => (next = () => {}));
  history.pushState = (...entry) => {
    next(...entry);
    if (next === push) next = replace;
  };
}

/** A value that was just typed is still on its way, and must be in the address that Back returns to. @param {MouseEvent} event */
function delayNavigation(event) {
  const link = /** @type {Element} */ (event.target).closest(LEAVES_THE_PAGE);
  if (!link || !event.isTrusted || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  delayed = { number: Date.now(), link: /** @type {HTMLElement} */ (link) };
  dispatchEvent(new Event("flush-stage"));
  send("leave", delayed.number);
}

/** On a phone the sidebar covers the page. */
function closeSidebarOnPhone() {
  const button = byTestId("stSidebarCollapseButton")?.querySelector("button");
  if (innerWidth < 768 && button?.ariaExpanded === "true") button.click();
}

const revealed = new WeakSet();

function revealNewNotices() {
  // What is about to be taken away would push a notice far down for a moment.
  if (document.querySelector('[data-testid="stMain"] [data-stale="true"]')) return;
  for (const notice of document.querySelectorAll('[data-testid="stMain"] .notice')) {
    if (revealed.has(notice)) continue;
    revealed.add(notice);
    notice.scrollIntoView({ block: "nearest" });
    closeSidebarOnPhone();
  }
}

/** Streamlit writes the notes and tables in the tabs and the sidebar, so their terms are marked afterwards. @param {Part} glossary */
function markTerms(glossary) {
  for (const note of document.querySelectorAll(`:is(${OWN_WORDS}):not(.marked, :has(*))`)) {
    note.classList.add("marked");
    note.replaceChildren(...withTerms(note.textContent ?? "", glossary));
  }
}

/** @param {Part} glossary */
function watchPage(glossary) {
  markTerms(glossary);
  new MutationObserver(() => {
    revealNewNotices();
    markTerms(glossary);
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-stale"] });
}

function watchClicks() {
  let hasWithdrawn = false;
  /** @param {MouseEvent} event */
  const watch = (event) => {
    const target = /** @type {Element} */ (event.target);
    // The second half of a double click would land on whatever moved up.
    if (hasWithdrawn && event.detail > 1) {
      event.preventDefault();
      event.stopPropagation();
      return;
    }
    hasWithdrawn = Boolean(target.closest('[class*="st-key-withdraw"]'));
    if (target.closest('[data-testid="stSidebarNavLink"]')) setTimeout(closeSidebarOnPhone);
    // This button is below the stage, where the run would play unseen.
    if (target.closest(".st-key-play-right-run button")) byTestId("stMain")?.scrollTo({ top: 0 });
  };
  document.addEventListener("click", watch, true);
}

/**
 * Streamlit disables a download button while its file is written. The focus would then leave the
 * dialog, which would no longer hear Escape.
 * @param {MouseEvent} event
 */
function keepFocusInDialog(event) {
  const button = /** @type {Element} */ (event.target).closest('[data-testid="stDownloadButton"]');
  /** @type {HTMLElement | null | undefined} */ (button?.closest("[role=dialog]"))?.focus();
}

/** @param {ClipboardEvent} event */
function uploadLongPaste(event) {
  const text = event.clipboardData?.getData("text") ?? "";
  const input = /** @type {HTMLInputElement | null} */ (byTestId("stFileUploaderDropzoneInput"));
  if (text.length < LONGEST_PASTE) return;
  event.preventDefault();
  if (!input || !(event.target instanceof HTMLTextAreaElement)) return;
  const transfer = new DataTransfer();
  transfer.items.add(new File([text], "Pasted cells"));
  input.files = transfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

/** A tab remembers its visit across a reload, so that it can ask for its upload and its other pages back. @param {Component} component */
function reportEarlierVisit({ data, setStateValue }) {
  if (isFramed) return; // it shares the tab's storage, but is a visit of its own
  const earlier = stored("sessionStorage", EARLIER_VISIT, data.visit);
  if (earlier && earlier !== data.visit) setStateValue("earlier", earlier);
}

/** Returns the name that it replaces. @param {string} name of the file that is being uploaded, or "" */
const rememberUpload = (name) => stored("sessionStorage", UPLOADING, name);

/** The browser writes this notice, since the server may be out of reach. @param {string} name */
function reportCutOff(name) {
  const text = `The upload of '${name}' was cut off before it arrived. Upload it again.`;
  const notice = element("div", { class: "notice cut-off", role: "alert" }, text);
  document.body.append(notice);
  addEventListener("pointerup", () => notice.remove(), { once: true });
}

/** Streamlit would say "AxiosError", or after a reload nothing. */
function watchUploads() {
  const interrupted = rememberUpload("");
  if (interrupted) reportCutOff(interrupted);
  let isLeaving = false;
  addEventListener("beforeunload", () => (isLeaving = true));
  const original = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    const file = body instanceof FormData && [...body.values()].find((v) => v instanceof File);
    if (file) {
      document.querySelector(".cut-off")?.remove();
      rememberUpload(file.name);
      this.addEventListener("loadend", () => isLeaving || rememberUpload(""));
      this.addEventListener("error", () => {
        reportCutOff(file.name);
        send("cut", Date.now()); // Python then empties the uploader
      });
    }
    original.call(this, body);
  };
}

/** @param {Component} component */
export default function mount(component) {
  reportEarlierVisit(component);
  send = component.setStateValue;
  if (component.data.leaving === delayed.number) {
    delayed.link?.click();
    delayed.link = null;
  }
  if (hasStarted) return;
  hasStarted = true;
  window.onpopstate = () => setTimeout(() => send("back", Date.now()));
  watchUploads();
  mergeHistoryEntries();
  watchPage(component.data.glossary);
  document.addEventListener("click", delayNavigation, true);
  document.addEventListener("click", keepFocusInDialog, true);
  watchClicks();
  guardSidebarSliders();
  document.addEventListener("paste", uploadLongPaste, true);
}

// What Streamlit's page does not do by itself. Mounted once on every page.

import { guardSidebarSliders } from "./range.js";

const EARLIER_VISIT = "descent-lab-visit";
const ON_ITS_WAY = "descent-lab-upload";
const LONGEST_PASTE = 1e6; // characters; Streamlit's socket cannot carry much more

const LEAVES_THE_PAGE = 'a[data-testid*="Nav"], .st-key-next-lesson button';

let hasStarted = false;
/** The link that waits until Python has written this page's address. */
let awaited = { number: 0, link: /** @type {HTMLElement | null} */ (null) };
let askToLeave = () => {};
let emptyUploader = () => {};

/** @param {string} id */
const part = (id) => document.querySelector(`[data-testid="${id}"]`);

/**
 * One thing done is one step of history. Streamlit takes two for a change of page, the first with
 * the new page's settings on the old page's path, and after Back may push the page just left.
 */
function keepHistoryTrue() {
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
function holdLink(event) {
  const link = /** @type {Element} */ (event.target).closest(LEAVES_THE_PAGE);
  if (!link || !event.isTrusted || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  awaited = { number: Date.now(), link: /** @type {HTMLElement} */ (link) };
  dispatchEvent(new Event("flush-stage"));
  askToLeave();
}

/** On a phone the menu lies over the page. */
function uncoverPage() {
  const button = part("stSidebarCollapseButton")?.querySelector("button");
  if (innerWidth < 768 && button?.ariaExpanded === "true") button.click();
}

function revealNewNotices() {
  const seen = new WeakSet();
  new MutationObserver(() => {
    for (const notice of document.querySelectorAll('[data-testid="stMain"] .notice')) {
      if (seen.has(notice)) continue;
      seen.add(notice);
      notice.scrollIntoView({ block: "nearest" });
      uncoverPage();
    }
  }).observe(document.body, { childList: true, subtree: true });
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
    if (target.closest('[data-testid="stSidebarNavLink"]')) setTimeout(uncoverPage);
  };
  document.addEventListener("click", watch, true);
}

/** @param {ClipboardEvent} event */
function uploadLongPaste(event) {
  const text = event.clipboardData?.getData("text") ?? "";
  const input = /** @type {HTMLInputElement | null} */ (part("stFileUploaderDropzoneInput"));
  if (text.length < LONGEST_PASTE) return;
  event.preventDefault();
  if (!input || !(event.target instanceof HTMLTextAreaElement)) return;
  const transfer = new DataTransfer();
  transfer.items.add(new File([text], "Pasted cells"));
  input.files = transfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

/** A tab remembers its visit across a reload, so that it can ask for its upload and its other pages back. @param {Component} component */
function keepUpload({ data, setStateValue }) {
  try {
    const earlier = sessionStorage.getItem(EARLIER_VISIT);
    sessionStorage.setItem(EARLIER_VISIT, data.visit);
    if (earlier && earlier !== data.visit) setStateValue("earlier", earlier);
  } catch {
    // Storage is switched off; the page asks for the file instead.
  }
}

/** @param {string | null} name of the file that is on its way, if any */
function rememberUpload(name) {
  try {
    const earlier = sessionStorage.getItem(ON_ITS_WAY);
    sessionStorage.setItem(ON_ITS_WAY, name ?? "");
    return earlier;
  } catch {
    return null;
  }
}

/** The page says it, since the server may be out of reach. @param {string} name */
function reportCutOff(name) {
  const notice = document.createElement("div");
  notice.className = "notice cut-off";
  notice.role = "alert";
  notice.textContent = `The upload of '${name}' was cut off before it arrived. Upload it again.`;
  document.body.append(notice);
  addEventListener("pointerup", () => notice.remove(), { once: true });
}

/** Streamlit would say "AxiosError", or after a reload nothing. @param {() => void} onCutOff */
function watchUploads(onCutOff) {
  const interrupted = rememberUpload(null);
  if (interrupted) reportCutOff(interrupted);
  let isLeaving = false;
  addEventListener("beforeunload", () => (isLeaving = true));
  const send = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    const file = body instanceof FormData && [...body.values()].find((v) => v instanceof File);
    if (file) {
      document.querySelector(".cut-off")?.remove();
      rememberUpload(file.name);
      this.addEventListener("loadend", () => isLeaving || rememberUpload(null));
      this.addEventListener("error", () => {
        reportCutOff(file.name);
        onCutOff();
      });
    }
    send.call(this, body);
  };
}

/** @param {Component} component */
export default function mount(component) {
  keepUpload(component);
  window.onpopstate = () => setTimeout(() => component.setStateValue("back", Date.now()));
  emptyUploader = () => component.setStateValue("cut", Date.now());
  askToLeave = () => component.setStateValue("leave", awaited.number);
  if (component.data.leaving === awaited.number) {
    awaited.link?.click();
    awaited.link = null;
  }
  if (hasStarted) return;
  hasStarted = true;
  watchUploads(() => emptyUploader());
  keepHistoryTrue();
  revealNewNotices();
  document.addEventListener("click", holdLink, true);
  watchClicks();
  guardSidebarSliders();
  document.addEventListener("paste", uploadLongPaste, true);
}

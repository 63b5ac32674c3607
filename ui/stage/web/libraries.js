import { element } from "./dom.js";

/** Plotly and KaTeX, once loaded. Streamlit sets `window.Plotly` too, so we keep our own. */
export const libraries = {
  /** @type {Loose} */ plotly: null,
  /** @type {Loose} */ katex: null,
  /** A page without KaTeX's fonts leaves formulas to the browser. */
  mathOutput: "htmlAndMathml",
};

/** @param {HTMLElement} tag @returns {Promise<unknown>} */
function attach(tag) {
  return new Promise((resolve, reject) => {
    tag.onload = resolve;
    tag.onerror = () => reject(new Error("The stage could not be loaded. Reload the page."));
    document.head.append(tag);
  });
}

/** @type {Promise<void> | undefined} */
let loading;

/** @param {string} folder */
export function load(folder) {
  loading ??= (async () => {
    const script = element("script", { src: `${folder}plotly.js` });
    const styles = ["stage.css", "guidance.css"].map((name) =>
      element("link", { rel: "stylesheet", href: folder + name }),
    );
    const [katex] = await Promise.all([
      import(`${folder}katex.js`),
      ...[script, ...styles].map(attach),
    ]);
    libraries.katex = katex.default;
    libraries.plotly = /** @type {Loose} */ (window).Plotly;
  })();
  return loading;
}

/** @param {HTMLElement} target @param {string} latex */
export function typeset(target, latex) {
  if (target.dataset.latex === latex) return;
  target.dataset.latex = latex;
  libraries.katex.render(`\\displaystyle ${latex}`, target, { output: libraries.mathOutput });
  // This KaTeX prefixes class names that the older style sheet on Streamlit's page does not.
  for (const part of target.querySelectorAll('.katex-html [class*="katex-"]')) {
    part.classList.add(...part.className.replaceAll("katex-", "").split(" "));
  }
}

/** @type {boolean | undefined} */
let webgl;

export function hasWebgl() {
  if (webgl === undefined) {
    const context = document.createElement("canvas").getContext("webgl");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    webgl = Boolean(context);
  }
  return webgl;
}

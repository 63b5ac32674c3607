// One colour, one meaning. The hues follow Okabe and Ito's colour-blind-safe set, and whatever
// must be told apart also differs in shape. Each entry is [light, dark].
const COLORS = {
  paper: ["#ffffff", "#10141c"],
  ink: ["#1f2633", "#e8ebf2"],
  muted: ["#5d6778", "#9ba5b7"],
  rule: ["#b9c0cc", "#4d576b"],
  grid: ["#edf0f4", "#1f2633"],
  wash: ["#f2f4f8", "#1c222e"],
  accent: ["#1a5fb4", "#6fa8f5"],
  danger: ["#b3261e", "#ff8a80"],
  good: ["#00704f", "#4fd6a8"],
  caution: ["#8a5a00", "#f2c15c"],

  current: ["#d1490a", "#ff7d3c"],
  path: ["#eb9a00", "#f5b942"],
  optimum: ["#009469", "#2fd3a0"],
  start: ["#1f2633", "#e8ebf2"],
  data: ["#51688a", "#8fa6c9"],
  held: ["#a8479a", "#e08fd4"],
  pinnedA: ["#6a4fc4", "#b9a6ff"],
  pinnedB: ["#0b8fb3", "#4fd4ec"],
  pinnedC: ["#5c4033", "#d8cfc4"],
  pasted: ["#d02f8f", "#ff8ccb"],
  // A network's weights, and its units' values.
  positive: ["#00838f", "#3fd0d4"],
  negative: ["#a9651b", "#e0a45c"],
  heldWash: ["rgba(168,71,154,0.14)", "rgba(224,143,212,0.16)"],

  // The cost, on the surface and the contours alike. Paler is lower.
  low: ["#f7fbff", "#4b76b3"],
  middle: ["#b3cff0", "#27477c"],
  high: ["#4f86cf", "#15233f"],
  contour: ["#6f98cf", "#7297cc"],
  solidRule: ["#d5dae3", "#353e50"],
};
// The paths of a race.
const SERIES = [
  ["#d1490a", "#ff7d3c"],
  ["#0a4fa8", "#7d9dff"],
  ["#e0a000", "#f5cf52"],
  ["#a8479a", "#e08fd4"],
  ["#1f2633", "#e8ebf2"],
  ["#1aa3c9", "#4fe0e8"],
];
// Classes, and weights over λ: none is the colour of the current point, the path or the optimum.
const CLASSES = [
  ["#2272c9", "#62a8f7"],
  ["#c2448f", "#f283c0"],
  ["#8c8400", "#d6ce4a"],
  ["#4a4f5a", "#c4c9d4"],
  ["#19a7b8", "#4fdbe8"],
  ["#8a5430", "#d19a70"],
];

export class Theme {
  /** @param {boolean} dark */
  constructor(dark) {
    this.dark = dark;
  }

  /** The theme of the page around `node`. @param {Element} node */
  static around(node) {
    const [red, green, blue] = (getComputedStyle(node).color.match(/[\d.]+/g) ?? []).map(Number);
    return new Theme(red + green + blue > 384);
  }

  /** @param {string} name @returns {string} */
  color(name) {
    const [, family, index] = name.match(/^(series|class|weight)(\d+)$/) ?? [];
    const shades = family
      ? (family === "series" ? SERIES : CLASSES)[Number(index) % SERIES.length]
      : COLORS[/** @type {keyof typeof COLORS} */ (name)];
    return shades[Number(this.dark)];
  }

  /** @param {string} name */
  channels(name) {
    return [1, 3, 5].map((at) => Number.parseInt(this.color(name).slice(at, at + 2), 16));
  }

  /** Fills in the "@name" colours of a figure. @param {string} json */
  paint(json) {
    return json.replace(/"@(\w+)"/g, (_, name) => `"${this.color(name)}"`);
  }

  /** @param {HTMLElement} root */
  applyTo(root) {
    root.style.colorScheme = this.dark ? "dark" : "light";
    for (const name of Object.keys(COLORS)) root.style.setProperty(`--${name}`, this.color(name));
  }
}

// Pictures of the stage as it stands, with its titles and legends.

import { element } from "./dom.js";
import { libraries } from "./libraries.js";
import { pinKey } from "./panel.js";
import { SvgSheet } from "./svg-sheet.js";

const [MARGIN, FOOT] = [14, 22];

/** @param {Blob} content @param {string} name */
export function save(content, name) {
  const url = URL.createObjectURL(content);
  element("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** Entrants and pinned runs, in as many columns as fit. @param {Stage} stage @param {Element} region */
function legendOf({ scene }, region) {
  const entries = [...scene.runs.filter(({ label }) => label), ...(scene.pins ?? []).map(pinKey)];
  const longest = Math.max(...entries.map(({ label = "" }) => label.length));
  const columns = Math.max(Math.floor(region.clientWidth / (7.5 * longest + 40)), 1);
  return { entries, columns, rows: Math.ceil(entries.length / columns) };
}

/** The region's box, with room for a footer that names the run. @param {Stage} stage @param {Element} region */
function withMargin(stage, region) {
  const { left, top, width, height } = region.getBoundingClientRect();
  const foot = FOOT * (1 + legendOf(stage, region).rows);
  return new DOMRect(left - MARGIN, top - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN + foot);
}

/** @param {CanvasRenderingContext2D} sheet @param {Stage} stage @param {Element} region */
export function drawFooter(sheet, stage, region) {
  const { left, bottom } = region.getBoundingClientRect();
  const step = stage.scene.runs.length ? `. Step ${stage.transport.count.textContent}` : "";
  Object.assign(sheet, {
    font: `600 14px ${stage.font.family}`,
    fillStyle: stage.theme.color("ink"),
    textBaseline: "middle",
  });
  sheet.fillText(`${stage.scene.summary}${step}`, left, bottom + 0.7 * FOOT);
  const { entries, columns } = legendOf(stage, region);
  sheet.font = `14px ${stage.font.family}`;
  for (const [i, { label = "", color = "ink" }] of entries.entries()) {
    const x = left + ((i % columns) * region.clientWidth) / columns;
    const y = bottom + (1.7 + Math.floor(i / columns)) * FOOT;
    sheet.fillStyle = stage.theme.color(color);
    sheet.fillRect(x, y - 2, 18, 4);
    sheet.fillStyle = stage.theme.color("ink");
    sheet.fillText(label, x + 24, y);
  }
}

/** A blank picture of a part of the page, drawn on in page coordinates. @param {Stage} stage @param {Element} region @param {number} scale */
export function sheetOver(stage, region, scale) {
  const { left, top, width, height } = withMargin(stage, region);
  const canvas = element("canvas", {
    width: `${Math.round(width * scale)}`,
    height: `${Math.round(height * scale)}`,
  });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
  return context;
}

/** @param {CanvasRenderingContext2D} sheet @param {CanvasImageSource} image @param {Panel} panel */
export function place(sheet, image, panel) {
  const { left, top } = panel.body.getBoundingClientRect();
  sheet.drawImage(image, left, top, panel.size[0], panel.size[1]);
}

/** @param {CanvasRenderingContext2D} sheet @param {string} text @param {number} width */
function wrapped(sheet, text, width) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && sheet.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** Copies a piece of text as the page sets it. @param {CanvasRenderingContext2D} sheet @param {Element} node */
function copyText(sheet, node, text = node.textContent ?? "", wraps = false) {
  const { left, top, width, height } = node.getBoundingClientRect();
  const style = getComputedStyle(node);
  sheet.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  sheet.fillStyle = style.color;
  sheet.textBaseline = "middle";
  const lines = wraps ? wrapped(sheet, text, width + 1) : [text];
  for (const [i, line] of lines.entries())
    sheet.fillText(line, left, top + ((i + 0.5) * height) / lines.length);
}

/** What Plotly has drawn, in a form that the sheet can take. @param {Panel} panel @param {boolean} asSvg @param {number} scale */
async function stillOf({ plot, size: [width, height] }, asSvg, scale) {
  const format = asSvg ? "svg" : "png";
  const src = await libraries.plotly.toImage(plot, { format, width, height, scale });
  if (asSvg) {
    const text = decodeURIComponent(src.slice(src.indexOf(",") + 1));
    return /** @type {Loose} */ (
      new DOMParser().parseFromString(text, "image/svg+xml").documentElement
    );
  }
  const image = element("img", { src });
  await image.decode();
  return image;
}

/**
 * Draws all that does not move.
 * @param {CanvasRenderingContext2D} sheet @param {Stage} stage @param {Element} region
 * @param {Panel[]} panels @param {number} scale
 */
export async function drawStills(sheet, stage, region, panels, scale) {
  const images = [];
  for (const panel of panels) images.push(await stillOf(panel, sheet instanceof SvgSheet, scale));
  const { left, top, width, height } = withMargin(stage, region);
  sheet.fillStyle = stage.theme.color("paper");
  sheet.fillRect(left - 1, top - 1, width + 2, height + 2);
  for (const [i, panel] of panels.entries()) {
    place(sheet, images[i], panel);
    copyText(sheet, panel.heading);
    copyText(sheet, panel.caption, panel.spec.caption ?? "", true);
  }
  for (const key of panels.flatMap(({ node }) => [...node.querySelectorAll(".key")])) {
    const [swatch, label] = key.children;
    const glyph = {
      line: "━",
      dash: "╍",
      ring: "○",
      box: "□",
      scale: "◧",
      star: "★",
      cross: "✕",
      shape1: "▲",
      shape2: "■",
    }[swatch.className];
    copyText(sheet, swatch, glyph ?? "●");
    copyText(sheet, label);
  }
}

/** @param {Stage} stage @param {Panel} panel @param {string} format svg or png */
export async function savePicture(stage, panel, format) {
  const drawing = format === "svg" && new SvgSheet(withMargin(stage, panel.node));
  /** @type {CanvasRenderingContext2D} */
  const sheet = /** @type {Loose} */ (drawing) || sheetOver(stage, panel.node, 2);
  await drawStills(sheet, stage, panel.node, [panel], drawing ? 1 : 2);
  const { left, top } = panel.body.getBoundingClientRect();
  sheet.save();
  sheet.translate(left, top);
  panel.paintOn(sheet, stage.now);
  sheet.restore();
  drawFooter(sheet, stage, panel.node);
  const content = drawing
    ? new Blob([String(drawing)], { type: "image/svg+xml" })
    : await new Promise((done) => sheet.canvas.toBlob(done));
  save(content, `descent-lab-${panel.spec.kind}.${format}`);
}

// The Export tab's buttons for pictures of the live stage.

import { button, element, refill } from "./dom.js";
import { libraries, load } from "./libraries.js";
import { Playhead } from "./playhead.js";

/** @typedef {import("./stage.js").Stage} Stage */
/** @typedef {import("./panel.js").Panel} Panel */

const GIF_FRAMES = 60;
const GIF_WIDTH = 1200;
const [MARGIN, FOOT] = [14, 22];

/** @returns {Stage | undefined} */
const liveStage = () => /** @type {Loose} */ (document.querySelector(".stage"))?.stage;

/** @param {string} url @param {string} name */
const save = (url, name) => element("a", { href: url, download: name }).click();

/** The entrants of a race, in as many columns as fit. @param {Element} region */
function keyOf(region) {
  const entries = liveStage()?.scene.runs.filter(({ label }) => label) ?? [];
  const longest = Math.max(...entries.map(({ label = "" }) => label.length));
  const columns = Math.max(Math.floor(region.clientWidth / (7.5 * longest + 40)), 1);
  return { entries, columns, rows: Math.ceil(entries.length / columns) };
}

/** With room at the foot to say which run it is. @param {Element} region */
function withMargin(region) {
  const { left, top, width, height } = region.getBoundingClientRect();
  const foot = FOOT * (1 + keyOf(region).rows);
  return new DOMRect(left - MARGIN, top - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN + foot);
}

/** @param {CanvasRenderingContext2D} sheet @param {Stage} stage @param {Element} region */
function sign(sheet, stage, region) {
  const { left, bottom } = region.getBoundingClientRect();
  const step = stage.scene.runs.length ? `. Step ${stage.transport.count.textContent}` : "";
  Object.assign(sheet, {
    font: `600 14px ${stage.font.family}`,
    fillStyle: stage.theme.color("ink"),
    textBaseline: "middle",
  });
  sheet.fillText(`${stage.scene.summary}${step}`, left, bottom + 0.7 * FOOT);
  const { entries, columns } = keyOf(region);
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

/** A blank picture of a part of the page, drawn on in page coordinates. @param {Element} region @param {number} scale */
function sheetOver(region, scale) {
  const { left, top, width, height } = withMargin(region);
  const canvas = element("canvas", {
    width: `${Math.round(width * scale)}`,
    height: `${Math.round(height * scale)}`,
  });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
  return context;
}

/** @param {CanvasRenderingContext2D} sheet @param {CanvasImageSource} image @param {Panel} panel */
function place(sheet, image, panel) {
  const { left, top } = panel.body.getBoundingClientRect();
  sheet.drawImage(image, left, top, panel.size[0], panel.size[1]);
}

/** Copies a piece of text as the page sets it. @param {CanvasRenderingContext2D} sheet @param {Element} node */
function copyText(sheet, node, text = node.textContent ?? "") {
  const [{ left, top, height }, style] = [node.getBoundingClientRect(), getComputedStyle(node)];
  sheet.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  sheet.fillStyle = style.color;
  sheet.textBaseline = "middle";
  sheet.fillText(text, left, top + height / 2);
}

/** @param {Stage} stage @param {Element} region @param {Panel[]} panels @param {number} scale */
async function stills(stage, region, panels, scale) {
  const images = [];
  for (const { plot, size } of panels) {
    const src = await libraries.plotly.toImage(plot, {
      format: "png",
      width: size[0],
      height: size[1],
      scale,
    });
    const image = element("img", { src });
    await image.decode();
    images.push(image);
  }
  const sheet = sheetOver(region, scale);
  const { left, top, width, height } = withMargin(region);
  sheet.fillStyle = stage.theme.color("paper");
  sheet.fillRect(left - 1, top - 1, width + 2, height + 2);
  for (const [i, panel] of panels.entries()) {
    place(sheet, images[i], panel);
    copyText(sheet, panel.heading);
    copyText(sheet, panel.caption, panel.spec.caption ?? "");
  }
  for (const key of region.querySelectorAll(".key")) {
    const [swatch, label] = key.children;
    const glyph = {
      line: "━",
      dash: "╍",
      ring: "○",
      star: "★",
      cross: "✕",
      shape1: "▲",
      shape2: "■",
    }[swatch.className];
    copyText(sheet, swatch, glyph ?? "●");
    copyText(sheet, label);
  }
  return sheet;
}

/** @param {Stage} stage @param {Panel} panel */
async function savePng(stage, panel) {
  const sheet = await stills(stage, panel.node, [panel], 2);
  panel.paint(stage.now, 2);
  place(sheet, panel.canvas, panel);
  sign(sheet, stage, panel.node);
  stage.redraw();
  save(sheet.canvas.toDataURL(), `descent-lab-${panel.spec.kind}.png`);
}

/** The still layer once, and the moving layer frame by frame, for Python to make a GIF of. @param {Stage} stage */
async function film(stage) {
  const panels = stage.panels.filter((panel) => panel.isChart);
  const scale = Math.min(1, GIF_WIDTH / stage.grid.clientWidth);
  const background = (await stills(stage, stage.grid, panels, scale)).canvas.toDataURL();
  const { position, playing } = stage.playhead;
  const length = stage.transport.steps.at(-1) ?? 0;
  const frames = Array.from({ length: GIF_FRAMES }, (_, i) => {
    stage.playhead.seek(Math.round(Playhead.stepAt(i / (GIF_FRAMES - 1), length)));
    stage.draw();
    const sheet = sheetOver(stage.grid, scale);
    for (const panel of panels) place(sheet, panel.canvas, panel);
    sign(sheet, stage, stage.grid);
    return sheet.canvas.toDataURL();
  });
  Object.assign(stage.playhead, { position, playing });
  stage.redraw();
  return { background, frames };
}

/** @param {Stage} stage @param {{folder: string, visit: string}} server */
async function saveGif(stage, { folder, visit }) {
  const body = JSON.stringify(await film(stage));
  const response = await fetch(new URL(`../film?visit=${visit}`, folder), { method: "POST", body });
  if (!response.ok) throw new Error("The GIF could not be made. Try a smaller window.");
  const url = URL.createObjectURL(await response.blob());
  save(url, "descent-lab.gif");
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** @param {Component} component */
export default async function mount({ data, parentElement }) {
  await load(data.folder);
  const row =
    parentElement.querySelector(".pictures") ??
    parentElement.appendChild(element("div", { class: "pictures" }));
  /** @type {[string, (stage: Stage) => Promise<unknown>][]} */
  const jobs = [];
  if (data.plays) jobs.push(["GIF of the run", (stage) => saveGif(stage, data)]);
  for (const [index, title] of data.charts) {
    jobs.push([`PNG: ${title}`, (stage) => savePng(stage, stage.panels[index])]);
  }
  refill(row, [data.plays, data.charts, data.visit], () =>
    jobs.map(([label, job]) => {
      const made = button({ label }, async () => {
        const stage = liveStage();
        made.disabled = true;
        try {
          if (stage) await job(stage);
        } catch (error) {
          row.append(element("span", { role: "alert" }, /** @type {Error} */ (error).message));
        } finally {
          made.disabled = false;
        }
      });
      return made;
    }),
  );
}

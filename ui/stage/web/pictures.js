// The Export tab's buttons for pictures of the live stage.

import { button, buttonRow, element, refill } from "./dom.js";
import { load } from "./libraries.js";
import { drawFooter, drawStills, place, save, savePicture, sheetOver } from "./saving.js";

const GIF_FRAMES = 60;
const GIF_WIDTH = 1200;

/** @returns {Stage | undefined} */
const liveStage = () => /** @type {Loose} */ (document.querySelector(".stage"))?.stage;

/** A picture of another chart needs that chart on the stage. @param {Stage} stage @param {number} index */
async function showing(stage, index) {
  if (!stage.panels[index].node.hidden) return stage;
  stage.layout.enlarge(null);
  const frame = () => new Promise(requestAnimationFrame);
  await frame().then(frame).then(frame); // they are measured, and then drawn
  while (!stage.isDrawn) await frame();
  return stage;
}

/** The still layer once, and the moving layer frame by frame, for Python to make a GIF of. @param {Stage} stage */
async function recordFrames(stage) {
  const panels = stage.panels.filter((panel) => panel.isChart && !panel.node.hidden);
  const scale = Math.min(1, GIF_WIDTH / stage.layout.grid.clientWidth);
  const still = sheetOver(stage, stage.layout.grid, scale);
  await drawStills(still, stage, stage.layout.grid, panels, scale);
  const background = still.canvas.toDataURL();
  const { position, playing } = stage.playhead;
  const { pace } = stage;
  const frames = Array.from({ length: GIF_FRAMES }, (_, i) => {
    stage.playhead.seek(Math.round(pace.stepAt((pace.duration * i) / (GIF_FRAMES - 1))));
    stage.draw();
    const sheet = sheetOver(stage, stage.layout.grid, scale);
    for (const panel of panels) place(sheet, panel.canvas, panel);
    drawFooter(sheet, stage, stage.layout.grid);
    return sheet.canvas.toDataURL();
  });
  Object.assign(stage.playhead, { position, playing });
  stage.redraw();
  return { background, frames };
}

/** @param {Stage} stage @param {{folder: string, visit: string}} server */
async function saveGif(stage, { folder, visit }) {
  const body = JSON.stringify(await recordFrames(stage));
  const response = await fetch(new URL(`../film?visit=${visit}`, folder), { method: "POST", body });
  if (!response.ok) throw new Error("The GIF could not be made. Try a smaller window.");
  save(await response.blob(), "descent-lab.gif");
}

/** @param {Component} component */
export default async function mount({ data, parentElement }) {
  await load(data.folder);
  const row = buttonRow(parentElement);
  /** @type {[string, (stage: Stage) => Promise<unknown>][]} */
  const jobs = [];
  if (data.plays) jobs.push(["GIF of the run", (stage) => saveGif(stage, data)]);
  for (const [index, title] of data.charts) {
    jobs.push([
      `PNG: ${title}`,
      async (stage) => savePicture(await showing(stage, index), stage.panels[index], "png"),
    ]);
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

import { fitCamera } from "./camera.js";
import { open, parse } from "./decode.js";
import { button, element, iconButton, menu, refill, setText } from "./dom.js";
import { Gestures } from "./gestures.js";
import { hasWebgl, libraries } from "./libraries.js";
import { Painter } from "./painter.js";
import * as PANEL_KINDS from "./panels/index.js";
import { calmTurning, cameraOf, followCamera, projectionOf } from "./projection.js";
import { savePicture } from "./saving.js";
import { drawSolidAxes } from "./solid-axes.js";
import { withTerms } from "./terms.js";
import { toolButtons } from "./tools.js";
import { Zoom } from "./zoom.js";

const SETTLES_IN = 120; // milliseconds for which Plotly's camera glides on
const NO_WEBGL =
  "This view needs WebGL, which this browser has switched off. The others work without it.";

/** @param {string} text */
const withoutEntities = (text) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

/** @param {LegendKey} key @param {import("./theme.js").Theme} theme @param {Part} [glossary] */
export function legendEntry({ mark, color, label }, theme, glossary) {
  const swatch = element("i", { class: mark });
  swatch.style.color = theme.color(color);
  const isTheUsers = /^(class|weight)/.test(color); // the name of a class or a column
  const words = glossary && !isTheUsers ? withTerms(label, glossary) : [label];
  return element("span", { class: "key" }, swatch, element("span", {}, ...words));
}

/** @param {Pin} pin @returns {LegendKey} */
export const pinKey = ({ letter, label, color }) => ({
  mark: "line",
  color,
  label: `${letter}: ${label}`,
});

/** Breaks a title that is longer than its axis, and says if it did. @param {Loose} axis @param {number} pixels @param {number} size of its type */
function wrapTitle({ title }, pixels, size) {
  const room = pixels / (0.56 * size);
  const words = title?.text.split(" ") ?? [];
  if (words.length < 2 || withoutEntities(title.text).length <= room) return false;
  const first = (/** @type {number} */ count) => words.slice(0, count).join(" ");
  const imbalance = (/** @type {number} */ count) =>
    Math.abs(2 * first(count).length - title.text.length);
  const cut = [...words.keys()].reduce((a, b) => (imbalance(a) <= imbalance(b) ? a : b));
  title.text = `${first(cut)}<br>${words.slice(cut).join(" ")}`;
  const longest = Math.max(first(cut).length, words.slice(cut).join(" ").length);
  if (longest > room) title.font = { size: Math.max((size * room) / longest, 8) };
  return true;
}

/**
 * Long names would crowd the header, so the menus wait behind a button.
 * @param {HTMLElement[]} menus @param {string} title @param {boolean} isOpen
 */
function folded(menus, title, isOpen) {
  const list = element(
    "div",
    { class: "menus" },
    ...menus.map((one) => element("label", {}, one.title, one)),
  );
  const made = element("details", {}, element("summary", {}, title), list);
  made.open = isOpen;
  made.addEventListener("focusout", ({ relatedTarget }) => {
    if (!made.contains(/** @type {Node | null} */ (relatedTarget))) made.open = false;
  });
  return made;
}

/** One view: Plotly draws what stands still, and a canvas on top draws what moves. */
export class Panel {
  /** What Plotly is showing, or has been asked to. */
  plotted = "";
  /** @type {Part | null} */
  figure = null;
  plotting = false;
  size = [0, 0];
  subject = "";
  /** How often it has been rotated; each time, it is fitted to the panel again. */
  rotations = 0;
  /** The titles and ticks of the axes in 3D. @type {import("./solid-axes.js").Labels[]} */
  labels = [];
  /** The pixel that is pointed at. @type {number[] | null} */
  pointer = null;

  /** @param {PanelSpec} spec @param {Stage} stage */
  constructor(spec, stage) {
    this.spec = spec;
    this.stage = stage;
    this.kind = /** @type {Record<string, PanelKind>} */ (PANEL_KINDS)[spec.kind];
    this.solid = spec.solid;
    this.zoom = new Zoom(stage);
    this.heading = element("h2");
    this.legend = element("div", { class: "legend" });
    this.controls = element("div", { class: "options" });
    this.framing = element("div", { class: "options framing" });
    this.caption = element("p", { class: "caption" });
    this.plot = element("div", { class: "plot", "aria-hidden": "true" });
    this.canvas = element("canvas", { role: "img" });
    this.body = element("div", { class: "body" });
    this.isChart = Boolean(spec.figure) && (!this.solid || hasWebgl());
    this.overlay = element("div", { class: "overlay" });
    if (this.isChart)
      this.body.append(this.plot, this.canvas, ...(this.kind.overlay ? [this.overlay] : []));
    else if (spec.figure) this.body.append(element("p", { class: "message" }, NO_WEBGL));
    else
      Object.assign(this.body, {
        className: "body text",
        tabIndex: 0,
        role: "group",
        ariaLabel: spec.title,
      });
    this.node = element(
      "section",
      { class: "panel", "data-kind": spec.kind },
      element("header", {}, this.heading, this.legend, this.controls, this.framing),
      this.body,
      this.caption,
    );

    const press = (/** @type {number[]} */ pixel) => {
      const projection = projectionOf(this.plot);
      if (projection && this.zoom.isOn) return this.zoom.press(pixel, projection);
      const begin = () =>
        (projection && this.kind.press?.(pixel, projection, stage, this.spec)) ?? null;
      return (stage.tool === "edit" && this.spec.tools) || (this.spec.movesPoints && !stage.tool)
        ? stage.input.edits.drag(begin)
        : begin();
    };
    this.gestures = new Gestures(this.canvas, press, stage);
    if (this.kind.followsPointer) this.#followPointer();
    const refit = () => {
      this.rotations++;
      stage.redraw();
    };
    this.plot.onpointerdown = () =>
      addEventListener("pointerup", () => setTimeout(refit, SETTLES_IN), { once: true });
    this.plot.ondblclick = () => {
      this.subject = ""; // so that it is seen as it would be when first shown
      refit();
    };
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      this.size = [Math.floor(contentRect.width), Math.floor(contentRect.height)];
      stage.redraw();
    });
    this.observer.observe(this.body);
  }

  /** A finger points by a tap, and goes on pointing until the next. */
  #followPointer() {
    /** @param {number[] | null} pixel */
    const pointAt = (pixel) => {
      this.pointer = pixel;
      this.stage.redraw();
    };
    this.body.onmousemove = ({ clientX, clientY }) => {
      const { left, top } = this.body.getBoundingClientRect();
      pointAt([clientX - left, clientY - top]);
    };
    this.body.onmouseleave = () => pointAt(null);
  }

  get isLarge() {
    return this.stage.layout.enlarged === this;
  }

  get font() {
    const { size, family } = this.stage.font;
    const room = Math.min(this.size[0] / 380, this.size[1] / 430);
    return { size: Math.round(size * Math.min(Math.max(room, 1), 1.35)), family };
  }

  get isDrawn() {
    return !this.isChart || this.node.hidden || (Boolean(this.plotted) && !this.plotting);
  }

  /** @param {Moment} now */
  updateLabels(now) {
    const { stage, spec } = this;
    this.node.classList.toggle("tall", Boolean(spec.tall));
    this.node.classList.toggle("wide", Boolean(spec.wide));
    this.node.classList.toggle(
      "with-tools",
      Boolean(spec.showsTools || (spec.zooms && spec.isZoomed)),
    );
    this.node.classList.toggle("large", this.isLarge);
    this.node.hidden = Boolean(stage.layout.enlarged) && !this.isLarge;
    setText(this.heading, spec.title);
    this.zoom.isOn &&= Boolean(spec.zooms);
    const { glossary } = stage.scene;
    const hint = this.zoom.isOn ? "Drag a box around a part, or click it." : spec.hint;
    const caption = [hint, spec.caption].filter(Boolean).join(" ");
    refill(this.caption, caption, () => withTerms(caption, glossary));
    refill(this.legend, [spec.legend, stage.theme.dark], () =>
      (spec.legend ?? []).map((key) => legendEntry(key, stage.theme, glossary)),
    );
    /** @type {Menu[]} */
    const menus = spec.menus ? open(spec.menus) : [];
    const actions = [
      ...toolButtons(stage, spec.tools ?? []),
      ...(spec.zooms ? [this.zoom.action] : []),
      ...(spec.toggles ?? []),
    ];
    const selects = () => menus.map((choices) => menu(choices, stage.perform));
    const isOpen = Boolean(this.controls.querySelector("details[open]"));
    refill(this.controls, [spec.menus?.key, actions], () => [
      ...(menus.length ? [folded(selects(), spec.axes ? "Axes" : menus[0].label, isOpen)] : []),
      ...actions.map((action) => button(action, stage.perform)),
    ]);
    this.#fillFraming();
    this.kind.overlay?.(this.overlay, spec, stage);

    const cursor = (!stage.link.isRecording || spec.probes) && this.kind.cursor?.(now, spec);
    const keys = cursor ? " Arrow keys move a crosshair; Enter presses and lets go." : "";
    this.canvas.ariaLabel = `${spec.title}. ${caption}${keys}`;
    this.canvas.role = cursor ? "application" : "img";
    this.canvas.style.cursor = this.zoom.isOn ? "zoom-in" : cursor || "";
    this.canvas.classList.toggle("live", Boolean(cursor));
    this.canvas.classList.toggle("tool", Boolean(now.tool && spec.tools) || this.zoom.isOn);
    if (cursor) this.canvas.tabIndex = 0;
    else this.canvas.removeAttribute("tabindex");
  }

  /** The buttons that enlarge the chart, and that take it away once it is large. */
  #fillFraming() {
    const { stage, spec, isLarge } = this;
    const { layout, link } = stage;
    const canResize = !layout.isBare && !stage.tour.isOn && (isLarge || stage.panels.length > 1);
    /** @type {Action[]} */
    const actions = (isLarge && this.isChart && !layout.isBare ? ["svg", "png"] : []).map(
      (format) => ({
        label: `Save as ${format.toUpperCase()}`,
        run: () => savePicture(stage, this, format),
      }),
    );
    if (isLarge && link.embed && !layout.isBare)
      actions.push({ label: "Embed this chart", run: () => link.embed?.() });
    const resize = () =>
      isLarge
        ? iconButton("reduce", "Back to all charts", () => layout.enlarge(null))
        : iconButton("enlarge", `Enlarge: ${spec.title}`, () => layout.enlarge(this));
    refill(this.framing, [actions, isLarge, canResize, spec.title], () => [
      ...(canResize ? [resize()] : []),
      ...actions.map((action) => button(action, stage.perform)),
    ]);
  }

  /** @param {Moment} now */
  draw(now) {
    if (this.node.hidden) return;
    if (!this.isChart) {
      if (!this.spec.figure) this.kind.write?.(this.body, now, this.spec, this);
      return;
    }
    if (!this.size[0] || !this.size[1]) return;
    this.replot(now);
    this.paint(now);
  }

  /** @param {Moment} now */
  replot(now) {
    const { stage, spec, plot } = this;
    const axes = this.kind.axes?.(now, spec);
    const wanted = JSON.stringify([
      spec.figure?.key,
      axes,
      this.size,
      stage.theme.dark,
      stage.font,
      this.rotations,
    ]);
    // A 3D redraw takes several frames, so it waits for the drag to end.
    const isWithheld = !spec.figure?.json;
    const waits =
      isWithheld || (this.solid && this.plotted !== "" && stage.input.dragging !== null);
    this.node.classList.toggle("waiting", waits && wanted !== this.plotted);
    if (wanted === this.plotted || this.plotting || waits) return;
    this.plotted = wanted;
    this.figure = spec.figure;
    this.plotting = true;

    const { data, layout, labels = [] } = parse(stage.theme.paint(spec.figure?.json ?? ""));
    this.labels = labels.map((/** @type {Loose} */ one) => ({
      ...one,
      title: withoutEntities(one.title),
    }));
    for (const name of Object.keys(axes ?? {})) Object.assign(layout[name], axes[name]);
    const { size, family } = this.font;
    // The picture stays turned as it is for as long as it is of the same thing.
    const subject = `${stage.scene.playbackKey} ${spec.title} ${spec.eye} ${this.labels.map(({ title }) => title)}`;
    if (this.solid && subject === this.subject)
      layout.scene.camera = cameraOf(plot) ?? layout.scene.camera;
    this.subject = subject;
    if (this.solid) fitCamera(layout.scene, data[0], this.size, size);
    // A title is centred on its axis, which leaves it that length and the nearer margin twice.
    const isWrapped = !this.solid && wrapTitle(layout.yaxis, this.size[1] - 3.1 * size, size);
    Object.assign(layout, {
      width: this.size[0],
      height: this.size[1],
      margin:
        this.solid || layout.xaxis.visible === false
          ? { l: 0, r: 0, t: 0, b: 0 }
          : { l: (isWrapped ? 5.7 : 4.7) * size, r: size, t: 4, b: 3.1 * size },
      font: { family, size: size - (this.solid ? 2 : 1), color: stage.theme.color("muted") },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      showlegend: false,
    });
    const config = {
      staticPlot: !this.solid,
      displayModeBar: false,
      showSendToCloud: false,
      scrollZoom: false,
      typesetMath: false,
    };
    libraries.plotly.react(plot, data, layout, config).finally(() => {
      this.plotting = false;
      calmTurning(plot);
      followCamera(plot, () => this.paint(stage.now));
      stage.onPlotted(this);
    });
  }

  /** @param {Moment} now */
  paint(now) {
    const [{ canvas }, sharpness] = [this, devicePixelRatio];
    const context = canvas.getContext("2d");
    if (!context || this.node.hidden) return;
    const [width, height] = this.size.map((length) => Math.round(length * sharpness));
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.style, { width: `${this.size[0]}px`, height: `${this.size[1]}px` });
    }
    context.clearRect(0, 0, width, height);
    context.save();
    context.scale(sharpness, sharpness);
    this.paintOn(context, now);
    context.restore();
  }

  /** Draws what moves, in the panel's own pixels. @param {CanvasRenderingContext2D} context @param {Moment} now */
  paintOn(context, now) {
    const projection = projectionOf(this.plot);
    if (!projection) return;
    const { box } = projection;
    context.beginPath();
    context.rect(box.left, box.top, box.width, box.height);
    context.clip();
    context.textBaseline = "alphabetic";
    const painter = new Painter(context, projection, this.stage.theme, this.font);
    if (this.solid) drawSolidAxes(painter, this.labels);
    const { spec, figure } = this;
    this.kind.draw?.(painter, now, spec.figure?.json ? spec : { ...spec, figure }, this.pointer);
    this.zoom.draw(painter);
    if (this.gestures.crosshair) {
      const [x, y] = this.gestures.crosshair;
      context.beginPath();
      context.rect(x - 10, y, 20, 0);
      context.rect(x, y - 10, 0, 20);
      painter.stroke({ color: "accent", width: 2 });
    }
  }

  remove() {
    this.observer.disconnect();
    libraries.plotly.purge(this.plot);
    this.node.remove();
  }
}

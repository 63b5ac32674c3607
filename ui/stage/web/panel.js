import { open, parse } from "./decode.js";
import { button, element, menu, refill, setText } from "./dom.js";
import { Gestures } from "./gestures.js";
import { hasWebgl, libraries } from "./libraries.js";
import { Painter } from "./painter.js";
import { PANEL_KINDS } from "./panels/index.js";
import { cameraOf, followCamera, projectionOf } from "./projection.js";
import { toolButtons } from "./tools.js";

const NO_WEBGL =
  "This view needs WebGL, which this browser has switched off. The others work without it.";

/** @param {string} text */
const withoutEntities = (text) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

/** @param {LegendKey} key @param {import("./theme.js").Theme} theme */
export function legendEntry({ mark, color, label }, theme) {
  const swatch = element("i", { class: mark });
  swatch.style.color = theme.color(color);
  return element("span", { class: "key", title: label }, swatch, element("span", {}, label));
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
  /** Of the axes in 3D. @type {string[]} */
  titles = [];

  /** @param {PanelSpec} spec @param {import("./stage.js").Stage} stage */
  constructor(spec, stage) {
    this.spec = spec;
    this.stage = stage;
    this.kind = PANEL_KINDS[spec.kind];
    this.solid = spec.solid;
    this.heading = element("h2");
    this.legend = element("div", { class: "legend" });
    this.controls = element("div", { class: "options" });
    this.caption = element("p", { class: "caption" });
    this.plot = element("div", { class: "plot", "aria-hidden": "true" });
    this.canvas = element("canvas", { role: "img" });
    this.body = element("div", { class: "body" });
    this.isChart = Boolean(spec.figure) && (!this.solid || hasWebgl());
    if (this.isChart) this.body.append(this.plot, this.canvas);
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
      element("header", {}, this.heading, this.legend, this.controls),
      this.body,
      this.caption,
    );

    const press = (/** @type {number[]} */ pixel) => {
      const projection = projectionOf(this.plot);
      const begin = () =>
        (projection && this.kind.press?.(pixel, projection, stage, this.spec)) ?? null;
      return (stage.tool === "edit" && this.spec.tools) || (this.spec.movesPoints && !stage.tool)
        ? stage.turns.drag(begin)
        : begin();
    };
    this.gestures = new Gestures(
      this.canvas,
      press,
      () => stage.redraw(),
      () => stage.abandon(),
    );
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      this.size = [Math.floor(contentRect.width), Math.floor(contentRect.height)];
      stage.redraw();
    });
    this.observer.observe(this.body);
  }

  /** @param {PanelSpec} spec @param {Moment} now */
  describe(spec, now) {
    const { stage } = this;
    this.spec = spec;
    this.node.classList.toggle("tall", Boolean(spec.tall));
    setText(this.heading, spec.title);
    const caption = [stage.link && spec.hint, spec.caption].filter(Boolean).join(" ");
    setText(this.caption, caption);
    this.caption.title = caption;
    refill(this.legend, [spec.legend, stage.theme.dark], () =>
      (spec.legend ?? []).map((key) => legendEntry(key, stage.theme)),
    );
    /** @type {Menu[]} */
    const menus = stage.link && spec.menus ? open(spec.menus) : [];
    const actions = stage.link
      ? [...toolButtons(stage, spec.tools ?? []), ...(spec.toggles ?? [])]
      : [];
    const perform = (/** @type {Action} */ action) => stage.perform(action);
    refill(this.controls, [spec.menus?.key, actions], () => [
      ...menus.map((choices) => menu(choices, perform)),
      ...actions.map((action) => button(action, perform)),
    ]);

    const cursor = stage.link && this.kind.cursor?.(now, spec);
    const keys = cursor ? " Arrow keys move a crosshair; Enter presses and lets go." : "";
    this.canvas.ariaLabel = `${spec.title}. ${caption}${keys}`;
    this.canvas.role = cursor ? "application" : "img";
    this.canvas.style.cursor = cursor || "";
    this.canvas.classList.toggle("live", Boolean(cursor));
    this.canvas.classList.toggle("tool", Boolean(now.tool && spec.tools));
    if (cursor) this.canvas.tabIndex = 0;
    else this.canvas.removeAttribute("tabindex");
  }

  /** @param {Moment} now */
  draw(now) {
    if (!this.isChart) {
      if (!this.spec.figure) this.kind.write?.(this.body, now, this.spec);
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
    ]);
    // A 3D redraw takes several frames, so it waits for the hand to let go.
    const isWithheld = !spec.figure?.json;
    const waits = isWithheld || (this.solid && this.plotted !== "" && stage.dragging !== null);
    this.node.classList.toggle("waiting", waits && wanted !== this.plotted);
    if (wanted === this.plotted || this.plotting || waits) return;
    this.plotted = wanted;
    this.figure = spec.figure;
    this.plotting = true;

    const { data, layout, titles = [] } = parse(stage.theme.paint(spec.figure?.json ?? ""));
    this.titles = titles.map(withoutEntities);
    for (const name of Object.keys(axes ?? {})) Object.assign(layout[name], axes[name]);
    // The camera stays where it is for as long as the picture is of the same thing.
    const subject = `${stage.scene.story} ${spec.title} ${titles}`;
    if (this.solid) {
      const stepBack = Math.max(1, (1.55 * this.size[1]) / this.size[0]); // so that a narrow view holds it all
      for (const axis of "xyz") layout.scene.camera.eye[axis] *= stepBack;
    }
    if (this.solid && subject === this.subject)
      layout.scene.camera = cameraOf(plot) ?? layout.scene.camera;
    this.subject = subject;
    const { size, family } = stage.font;
    Object.assign(layout, {
      width: this.size[0],
      height: this.size[1],
      margin: this.solid
        ? { l: 0, r: 0, t: 0, b: 0 }
        : { l: 4.7 * size, r: size, t: 4, b: 3.1 * size },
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
      followCamera(plot, () => this.paint(stage.now));
      stage.drawn(this);
    });
  }

  /** @param {Moment} now */
  paint(now, sharpness = devicePixelRatio) {
    const { canvas, stage } = this;
    const [projection, context] = [projectionOf(this.plot), canvas.getContext("2d")];
    if (!projection || !context) return;
    const [width, height] = this.size.map((length) => Math.round(length * sharpness));
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.style, { width: `${this.size[0]}px`, height: `${this.size[1]}px` });
    }
    context.clearRect(0, 0, width, height);
    context.save();
    context.scale(sharpness, sharpness);
    const { box } = projection;
    context.beginPath();
    context.rect(box.left, box.top, box.width, box.height);
    context.clip();
    const painter = new Painter(context, projection, stage.theme, stage.font);
    if (this.solid) painter.axisTitles(this.titles);
    const { spec, figure } = this;
    this.kind.draw?.(painter, now, spec.figure?.json ? spec : { ...spec, figure });
    if (this.gestures.crosshair) {
      const [x, y] = this.gestures.crosshair;
      context.beginPath();
      context.rect(x - 10, y, 20, 0);
      context.rect(x, y - 10, 0, 20);
      painter.stroke({ color: "accent", width: 2 });
    }
    context.restore();
  }

  remove() {
    this.observer.disconnect();
    libraries.plotly.purge(this.plot);
    this.node.remove();
  }
}

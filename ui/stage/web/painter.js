/** How far past its box a 3D path is followed, so that a diverging run is seen to leave. */
const SOLID_SLACK = 0.3;

/** Draws in data coordinates on the canvas above a Plotly figure. */
export class Painter {
  /** The left, right and baseline of each note so far. @type {number[][]} */
  #notes = [];

  /**
   * @param {CanvasRenderingContext2D} context @param {Projection} projection
   * @param {import("./theme.js").Theme} theme @param {{size: number, family: string}} font
   */
  constructor(context, projection, theme, font) {
    this.context = context;
    this.projection = projection;
    this.theme = theme;
    this.font = font;
    this.zoom = font.size / 13;
    this.slack = projection.solid ? SOLID_SLACK : 0.02;
    context.lineJoin = "round";
    context.lineCap = "round";
  }

  /** @param {Numbers} point */
  pixel(point) {
    return this.projection.pixel(this.projection.unit(point));
  }

  /** @param {Numbers} point */
  shows(point, slack = this.slack) {
    return this.projection.unit(point).every((unit) => unit >= -slack && unit <= 1 + slack);
  }

  /**
   * The part of a segment inside the unit box (Liang and Barsky). A canvas drops or crawls over
   * lines whose ends are billions of pixels away.
   * @param {number[]} from @param {number[]} to
   */
  #clip(from, to, slack = this.slack) {
    let [enter, leave] = [0, 1];
    for (let i = 0; i < from.length; i++) {
      const change = to[i] - from[i];
      const [low, high] = [(-slack - from[i]) / change, (1 + slack - from[i]) / change];
      enter = Math.max(enter, Math.min(low, high));
      leave = Math.min(leave, Math.max(low, high));
    }
    if (!(enter <= leave)) return null;
    /** @param {number} t */
    const at = (t) => from.map((start, i) => start + t * (to[i] - start));
    return { from: enter > 0 ? at(enter) : from, to: leave < 1 ? at(leave) : to };
  }

  /** @param {Stroke} style */
  stroke({ color, width = 2, dash = [], alpha = 1 }) {
    const { context } = this;
    context.strokeStyle = this.theme.color(color);
    context.lineWidth = width * this.zoom;
    context.setLineDash(dash.map((length) => length * this.zoom));
    context.globalAlpha = alpha;
    context.stroke();
    context.globalAlpha = 1;
  }

  /** @param {string} color */
  fill(color, alpha = 1) {
    this.context.fillStyle = this.theme.color(color);
    this.context.globalAlpha = alpha;
    this.context.fill();
    this.context.globalAlpha = 1;
  }

  /** @param {Numbers[][]} lines @param {Stroke} style */
  lines(lines, style, slack = this.slack) {
    const { context, projection } = this;
    context.beginPath();
    for (const line of lines) {
      let [last, pen] = [line.length ? projection.unit(line[0]) : [], /** @type {number[]} */ ([])];
      for (let i = 1; i < line.length; i++) {
        const next = projection.unit(line[i]);
        const piece = this.#clip(last, next, slack);
        if (piece) {
          if (piece.from !== last || !pen.length) {
            pen = projection.pixel(piece.from);
            context.moveTo(pen[0], pen[1]);
          }
          const [x, y] = projection.pixel(piece.to);
          const ends = i === line.length - 1 || piece.to !== next;
          if (ends || Math.abs(x - pen[0]) + Math.abs(y - pen[1]) > 1.5) {
            context.lineTo(x, y);
            pen = [x, y];
          }
        }
        last = next;
      }
    }
    if (style.halo) this.stroke({ color: "paper", width: (style.width ?? 2) + 1.8, alpha: 0.75 });
    this.stroke(style);
  }

  /** @param {Numbers[]} points @param {Stroke} style */
  line(points, style) {
    this.lines([points], style);
  }

  /** @param {Numbers[]} points @param {string} color @param {number} alpha */
  polygon(points, color, alpha) {
    this.context.beginPath();
    for (const point of points) {
      const [x, y] = this.pixel(point);
      this.context.lineTo(x, y);
    }
    this.fill(color, alpha);
  }

  /** @param {string} shape @param {number[]} pixel @param {number} radius */
  #outline(shape, [x, y], radius) {
    const { context } = this;
    const corners = { shape1: 3, shape2: 4, star: 10 }[shape];
    if (!corners) {
      context.moveTo(x + radius, y);
      context.arc(x, y, radius, 0, 2 * Math.PI);
      return;
    }
    for (let i = 0; i < corners; i++) {
      const angle = (2 * Math.PI * (i + (corners === 4 ? 0.5 : 0))) / corners;
      const reach = radius * (shape === "star" && i % 2 ? 0.55 : 1.27);
      context[i ? "lineTo" : "moveTo"](x + reach * Math.sin(angle), y - reach * Math.cos(angle));
    }
    context.closePath();
  }

  /**
   * @param {Numbers[]} points
   * @param {{shape?: string, color: string, radius: number | number[], alpha?: number, hollow?: boolean, halo?: boolean}} style
   */
  marks(points, { shape = "dot", color, radius, alpha = 1, hollow = false, halo = false }) {
    this.context.beginPath();
    for (const [i, point] of points.entries()) {
      const size = typeof radius === "number" ? radius : radius[i];
      if (this.shows(point)) this.#outline(shape, this.pixel(point), size * this.zoom);
    }
    if (halo) this.stroke({ color: "paper", width: hollow ? 5 : 3 });
    if (hollow) this.stroke({ color, width: halo ? 2 : 1.5 });
    else this.fill(color, alpha);
  }

  /** The optimum, unless it has another colour. @param {Numbers} point @param {number} radius */
  star(point, radius, color = "optimum", halo = true) {
    this.marks([point], { shape: "star", color, radius, halo });
  }

  /** Its ends are in pixels. @param {number[]} from @param {number[]} to @param {Stroke} style */
  arrow(from, to, style) {
    const { context } = this;
    const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const head = Math.min(9 * this.zoom, 0.6 * Math.hypot(to[0] - from[0], to[1] - from[1]));
    context.beginPath();
    context.moveTo(from[0], from[1]);
    context.lineTo(to[0], to[1]);
    for (const turn of [-0.45, 0.45]) {
      context.moveTo(to[0] - head * Math.cos(angle + turn), to[1] - head * Math.sin(angle + turn));
      context.lineTo(to[0], to[1]);
    }
    this.stroke(style);
  }

  /** The current point or, once it has left the view, an arrow after it. @param {Numbers} point @param {string} color */
  pointer(point, color) {
    if (this.shows(point, this.projection.solid ? this.slack : 0.005)) {
      this.marks([point], { color, radius: 5.5, halo: true });
      return;
    }
    /** @param {number} inset */
    const heldIn = (inset) =>
      this.projection.pixel(
        this.projection.unit(point).map((unit) => (unit < 0 ? inset : unit > 1 ? 1 - inset : unit)),
      );
    const [from, to] = [heldIn(0.2), heldIn(0.012)];
    const share = (24 * this.zoom) / Math.hypot(to[0] - from[0], to[1] - from[1]);
    this.arrow(
      to.map((end, i) => end + share * (from[i] - end)),
      to,
      { color, width: 3 },
    );
  }

  /** Text on a backing, kept inside the axes. @param {string} text @param {number[]} pixel @param {"left" | "right"} side */
  label(text, [x, y], color = "ink", side = "right") {
    const { context, font } = this;
    const { left, top, width, height } = this.projection.box;
    context.font = `600 ${font.size}px ${font.family}`;
    const length = context.measureText(text).width;
    const start = Math.min(side === "right" ? x + 8 : x - 8 - length, left + width - length - 2);
    const at = [
      Math.max(start, left + 2),
      Math.min(Math.max(y, top + font.size), top + height - 5),
    ];
    context.beginPath();
    context.roundRect(at[0] - 3, at[1] - font.size, length + 6, 1.35 * font.size, 3);
    this.fill("paper", 0.85);
    context.fillStyle = this.theme.color(color);
    context.fillText(text, at[0], at[1]);
  }

  /**
   * Plain small text, kept inside the axes. An optional note is left out where it would touch another.
   * @param {string} text @param {number[]} pixel @param {"left" | "right" | "middle" | "upright"} side
   */
  note(text, [x, y], side, isOptional = false, color = "muted") {
    const { context, font } = this;
    const { left, top, width, height } = this.projection.box;
    context.font = `${color === "muted" ? 400 : 600} ${font.size - 1}px ${font.family}`;
    context.fillStyle = this.theme.color(color);
    const length = context.measureText(text).width;
    if (side === "upright") {
      context.save();
      context.translate(
        Math.min(Math.max(x + 0.3 * font.size, left + font.size), left + width - 4),
        Math.min(Math.max(y + length / 2, top + length), top + height),
      );
      context.rotate(-Math.PI / 2);
      context.fillText(text, 0, 0, height);
      context.restore();
      return;
    }
    const wanted = { left: x - 7 - length, middle: x - length / 2, right: x + 7 }[side];
    const start = Math.max(Math.min(wanted, left + width - length), left);
    const line = Math.min(Math.max(y, top + 0.8 * font.size), top + height - 2);
    const touches = this.#notes.some(
      ([from, to, at]) =>
        start < to + 4 && from < start + length + 4 && Math.abs(at - line) < font.size,
    );
    if (isOptional && (touches || Math.abs(line - y) > 0.6 * font.size)) return;
    this.#notes.push([start, start + length, line]);
    context.fillText(text, start, line);
  }

  /** A pinned run's letter. @param {string} letter @param {string} color @param {Numbers} point */
  tag(letter, color, point) {
    if (this.shows(point)) this.label(letter, this.pixel(point), color);
  }

  /** A label in a top corner. @param {string} text @param {string} color */
  readout(text, color, onLeft = false, line = 0) {
    const { left, top, width } = this.projection.box;
    this.label(
      text,
      [onLeft ? left : left + width, top + (line + 1) * (this.font.size + 3)],
      color,
      onLeft ? "right" : "left",
    );
  }
}

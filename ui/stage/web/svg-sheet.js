/** The part of a canvas's interface that the stage draws with, writing SVG instead. */
export class SvgSheet {
  fillStyle = "";
  strokeStyle = "";
  font = "";
  textBaseline = "alphabetic";
  lineWidth = 1;
  globalAlpha = 1;
  /** @type {number[]} */
  #dash = [];
  #path = "";
  /** @type {Element[]} */
  #saved = [];
  #measurer = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );

  /** @param {DOMRect} box */
  constructor({ left, top, width, height }) {
    this.root = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    /** @type {Element} */
    this.group = this.root;
    const rounded = { "stroke-linejoin": "round", "stroke-linecap": "round" };
    this.#set(this.root, {
      width,
      height,
      viewBox: `${left} ${top} ${width} ${height}`,
      ...rounded,
    });
  }

  /** @param {Element} node @param {Record<string, unknown>} attributes */
  #set(node, attributes) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
    return node;
  }

  /** @param {string} tag @param {Record<string, unknown>} attributes */
  #add(tag, attributes, parent = this.group) {
    return parent.appendChild(
      this.#set(document.createElementNS(this.root.namespaceURI, tag), attributes),
    );
  }

  /** @param {string} command @param {number[]} numbers */
  #extend(command, ...numbers) {
    if (numbers.every(Number.isFinite))
      this.#path += command + numbers.map((number) => Number(number.toFixed(2))).join(" ");
  }

  save() {
    this.#saved.push(this.group);
  }
  restore() {
    this.group = this.#saved.pop() ?? this.root;
  }
  /** @param {number} x @param {number} y */
  translate(x, y) {
    this.group = this.#add("g", { transform: `translate(${x} ${y})` });
  }
  /** @param {number} angle */
  rotate(angle) {
    this.group = this.#add("g", { transform: `rotate(${(180 * angle) / Math.PI})` });
  }
  clip() {
    const id = `clip${this.root.querySelectorAll("clipPath").length}`;
    this.#add("path", { d: this.#path }, this.#add("clipPath", { id }));
    this.group = this.#add("g", { "clip-path": `url(#${id})` });
  }

  beginPath() {
    this.#path = "";
  }
  /** @param {number} x @param {number} y */
  moveTo(x, y) {
    this.#extend("M", x, y);
  }
  /** @param {number} x @param {number} y */
  lineTo(x, y) {
    this.#extend(this.#path ? "L" : "M", x, y);
  }
  closePath() {
    this.#extend("Z");
  }
  /** A whole circle, begun at its right. @param {number} x @param {number} y @param {number} radius */
  arc(x, y, radius) {
    for (const side of [-1, 1]) this.#extend("A", radius, radius, 0, 1, 1, x + side * radius, y);
  }
  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  rect(x, y, width, height) {
    this.#extend("M", x, y, x + width, y, x + width, y + height, x, y + height);
    this.closePath();
  }
  roundRect = this.rect;

  /** @param {number[]} dash */
  setLineDash(dash) {
    this.#dash = dash;
  }
  fill() {
    if (this.#path)
      this.#add("path", { d: this.#path, fill: this.fillStyle, opacity: this.globalAlpha });
  }
  stroke() {
    const pen = {
      "stroke-width": this.lineWidth,
      "stroke-dasharray": this.#dash.join(" ") || "none",
    };
    const looks = { fill: "none", stroke: this.strokeStyle, opacity: this.globalAlpha, ...pen };
    if (this.#path) this.#add("path", { d: this.#path, ...looks });
  }
  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  fillRect(x, y, width, height) {
    this.#add("rect", { x, y, width, height, fill: this.fillStyle });
  }

  /** @param {string} text */
  measureText(text) {
    this.#measurer.font = this.font;
    return this.#measurer.measureText(text);
  }
  /** @param {string} text @param {number} x @param {number} y */
  fillText(text, x, y) {
    const baseline = this.textBaseline === "middle" ? "central" : "auto";
    // A viewer without the page's font must still keep the text in its place.
    const fits = { textLength: this.measureText(text).width, lengthAdjust: "spacingAndGlyphs" };
    const looks = {
      fill: this.fillStyle,
      style: `font: ${this.font}`,
      "dominant-baseline": baseline,
    };
    this.#add("text", { x, y, ...looks, ...fits }).textContent = text;
  }

  /** A canvas as pixels, or another drawing as it is. @param {HTMLCanvasElement | Element} image @param {number[]} place */
  drawImage(image, ...place) {
    const [x, y, width, height] = place.slice(-4);
    const box = { x, y, width, height, preserveAspectRatio: "none" };
    if (image instanceof HTMLCanvasElement) this.#add("image", { href: image.toDataURL(), ...box });
    else this.group.append(this.#set(image, box));
  }

  toString() {
    return new XMLSerializer().serializeToString(this.root);
  }
}

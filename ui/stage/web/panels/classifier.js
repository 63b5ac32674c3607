import { memoized } from "../decode.js";
import { element, figure, NUMBERS, refill, tableRow } from "../dom.js";
import { expand, logit, score, scoresOf, sigmoid } from "../model.js";
import {
  companions,
  drawPoints,
  drawProbe,
  expandedPoints,
  hasSubject,
  nearestPlace,
} from "../points.js";
import { oddsPlaces } from "./fit.js";

/** @type {PanelKind} */
export const sigmoidAndStep = {
  draw(painter, now) {
    const { theta } = now.scene.optimum;
    const [[left, right]] = painter.projection.ranges;
    const cut = logit(now.threshold);
    painter.line(
      [
        [left, 0],
        [cut, 0],
        [cut, 1],
        [right, 1],
      ],
      { color: "ink", width: 1.5, dash: [6, 5] },
    );
    drawPoints(painter, now, oddsPlaces(now, theta, painter.projection));
    if (!now.probe) return;
    const z = score(expand(now.model, now.probe), theta);
    const place = [Math.min(Math.max(z, left), right), sigmoid(z)];
    painter.line([[left, place[1]], place, [place[0], -1]], { color: "muted", width: 1 });
    drawProbe(painter, place);
  },
  cursor: () => "pointer",
  press(pixel, projection, stage) {
    const { now } = stage;
    const places = oddsPlaces(now, now.scene.optimum.theta, projection);
    const row = nearestPlace(places, projection, pixel);
    stage.input.commit("probe", Array.from(now.points.x[row]));
    return null;
  },
};

/** A fixed offset for each row, which spreads the rows of one cell evenly. @param {number} row */
const jitter = (row) => [0.7548777, 0.5698403].map((turn) => 0.8 * (((row * turn) % 1) - 0.5));

/** Many features and many classes: each row in the cell of its own class and the one it is given. @type {PanelKind} */
export const called = {
  draw(painter, now, spec) {
    const { points } = now;
    /** @param {Model} model @param {Numbers} theta @param {number | string} whose */
    const placesOf = (model, theta, whose) =>
      memoized(model, `called ${whose}`, [theta, points], () =>
        expandedPoints({ model, points }).map((row, i) => {
          const [scores, [across, up]] = [Array.from(scoresOf(model, row, theta)), jitter(i)];
          return [points.y[i] + across, scores.indexOf(Math.max(...scores)) + up];
        }),
      );
    for (const label of now.model.classes.keys()) {
      const [low, high] = [label - 0.5, label + 0.5];
      painter.polygon(
        [
          [low, low],
          [high, low],
          [high, high],
          [low, high],
        ],
        "wash",
        1,
      );
    }
    for (const [i, { model, theta, color }] of companions(now, spec).entries())
      painter.marks(placesOf(model, theta, i), { color, radius: 1.8, alpha: 0.55 });
    if (hasSubject(now)) drawPoints(painter, now, placesOf(now.model, now.theta, "subject"));
  },
};

/** At a threshold of 0 every row is called positive, which gives the totals. @param {Moment} now @param {PanelSpec} spec */
function counts({ threshold }, { truePositives, falsePositives }) {
  const at = Math.round(100 * threshold);
  const [hits, alarms] = [truePositives[at], falsePositives[at]];
  return { hits, alarms, misses: truePositives[0] - hits, rejections: falsePositives[0] - alarms };
}

/** @type {PanelKind} */
export const confusion = {
  write(body, now, spec) {
    const { hits, alarms, misses, rejections } = counts(now, spec);
    const [negative, positive] = now.model.classes;
    const total = hits + alarms + misses + rejections;
    /** @param {number} rows @param {string} name @param {string} tone */
    const cell = (rows, name, tone) => {
      const made = element("td", { class: tone }, element("b", {}, NUMBERS.format(rows)), name);
      made.style.setProperty("--share", `${8 + (40 * rows) / total}%`);
      return made;
    };
    /** @param {string} text @param {string} scope */
    const head = (text, scope) => element("th", { scope }, text);
    /** @param {number} part @param {number} whole */
    const percent = (part, whole) => (whole ? `${figure((100 * part) / whole, 3)}%` : "none");
    refill(body, [hits, alarms, misses, rejections, negative, positive], () => [
      element(
        "table",
        { class: "confusion" },
        tableRow(
          element("td"),
          head(`predicted ${negative}`, "col"),
          head(`predicted ${positive}`, "col"),
        ),
        tableRow(
          head(`actually ${negative}`, "row"),
          cell(rejections, "true negatives", "right"),
          cell(alarms, "false positives", "wrong"),
        ),
        tableRow(
          head(`actually ${positive}`, "row"),
          cell(misses, "false negatives", "wrong"),
          cell(hits, "true positives", "right"),
        ),
      ),
      element(
        "p",
        { class: "rates" },
        `Accuracy ${percent(hits + rejections, total)} · Precision ${percent(hits, hits + alarms)} · Recall ${percent(hits, hits + misses)}`,
      ),
    ]);
  },
};

/** @type {PanelKind} */
export const roc = {
  draw(painter, now, spec) {
    const { hits, alarms, misses, rejections } = counts(now, spec);
    const place = [alarms / (alarms + rejections), hits / (hits + misses)];
    painter.pointer(place, "current");
    const [x, y] = painter.pixel(place);
    painter.label(`threshold ${now.threshold}`, [x + 4, y + 18], "current");
  },
};

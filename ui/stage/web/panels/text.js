import { open } from "../decode.js";
import { element, figure, refill, setText, shrinkToFit } from "../dom.js";
import { typeset } from "../libraries.js";

const TOKENS =
  /("""[\s\S]*?"""|#.*)|\b(def|for|in|while|if|else|not|and|or|break|return|yield|from)\b/g;

/** @type {PanelKind} */
export const text = {
  write: (body, _, spec) =>
    refill(body, spec.text, () => [element("p", { class: "message" }, spec.text)]),
};

/** @type {PanelKind} */
export const source = {
  write(body, _, spec) {
    refill(body, spec.source, () => {
      // Splitting on two groups gives plain text, a comment and a keyword in turn.
      const pieces = /** @type {string} */ (spec.source).split(TOKENS).flatMap((piece, i) => {
        if (!piece) return [];
        return [
          i % 3 ? element("span", { class: i % 3 === 1 ? "comment" : "keyword" }, piece) : piece,
        ];
      });
      return [element("pre", {}, ...pieces)];
    });
  },
};

/** @type {PanelKind} */
export const rule = {
  write(body, now, spec) {
    refill(body, [spec.rule, spec.glossary, body.clientWidth, body.clientHeight], () => [
      element(
        "div",
        { class: "worksheet" },
        element("div"),
        element("p", {}, spec.glossary),
        element("p"),
        element("div", { class: "worked" }),
      ),
    ]);
    const sheet = /** @type {HTMLElement} */ (body.firstElementChild);
    const [general, , note, worked] = /** @type {HTMLElement[]} */ ([...sheet.children]);
    const { trace, frame } = now.runners[0];
    const working = open(spec.workings)[frame];
    const step = trace.steps[frame];
    if (worked.dataset.latex === (working?.latex ?? "") && sheet.dataset.step === String(step))
      return;
    sheet.dataset.step = String(step);
    typeset(general, spec.rule);
    typeset(worked, working?.latex ?? "");
    setText(
      note,
      working
        ? `From step ${figure(step, 9)} to step ${figure(step + 1, 9)}. ${working.rows}`
        : trace.budget
          ? "The next steps are being computed."
          : `The run ended at step ${figure(step, 9)}. Go back a step to see the numbers.`,
    );
    shrinkToFit(sheet);
  },
};

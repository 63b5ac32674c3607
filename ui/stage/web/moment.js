import { open } from "./decode.js";
import { frameAt } from "./playhead.js";
import { withEdit } from "./tools.js";

/** The scene at the playhead, with the user's pending values in place. @param {Stage} stage @returns {Moment} */
export function momentOf({ scene, playhead, tool, input, concealment, isOptimumRevealed }) {
  const [{ pending, dragging }, isConcealed] = [input, Boolean(concealment.hidden)];
  const runners = scene.runs.map(({ trace: part, ...looks }) => {
    /** @type {Trace} */
    const trace = open(part);
    const frame = tool === "hand" ? 0 : frameAt(trace.steps, playhead.position);
    const nextIsAdjacent = playhead.playing && trace.steps[frame + 1] === trace.steps[frame] + 1;
    return { trace, frame, onward: nextIsAdjacent ? playhead.position % 1 : 0, ...looks };
  });
  const ghosts = (scene.pins ?? []).flatMap((pin) => {
    /** @type {Trace | null} */
    const trace = pin.trace && open(pin.trace);
    const frame = trace ? frameAt(trace.steps, playhead.position) : 0;
    const theta = trace?.thetas[frame] ?? pin.optimum;
    return theta && !isConcealed ? { ...pin, trace, frame, theta } : [];
  });
  const start = pending.start ?? runners[0]?.trace.thetas[0];
  const theta = runners[0]?.trace.thetas[runners[0].frame] ?? scene.optimum.theta;
  const points = scene.points && open(scene.points);
  return {
    scene,
    model: scene.model && open(scene.model),
    points: dragging === "edits" ? withEdit(points, pending.edits.at(-1)) : points,
    runners: isConcealed ? runners.slice(0, 1).map(({ color, ...one }) => one) : runners,
    ghosts,
    isConcealed,
    theta: tool === "hand" ? start : theta,
    start,
    probe: scene.probe && (pending.probe ?? scene.probe),
    threshold: pending.threshold ?? scene.threshold ?? 0.5,
    tool,
    showsOptimum: scene.optimum.exists && (tool === "hand" ? isOptimumRevealed : !isConcealed),
    valueOf: (setting) =>
      pending[setting] ?? scene.sliders.find((spec) => spec.setting === setting)?.value,
  };
}

/** The verdict is worded as a forecast until every run has reached its end. @param {Moment} now @returns {Banner} */
export function verdictAt({ scene: { banner }, runners }) {
  const hasEnded = runners.every(({ trace, frame }) => frame === trace.steps.length - 1);
  return hasEnded ? banner : { ...banner, ...banner.forecast };
}

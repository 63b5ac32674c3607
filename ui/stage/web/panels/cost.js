import { figure, roundUp } from "../dom.js";

const MOST_LINEAR_STEPS = 30;

/** @param {Trace} trace @param {PanelSpec} spec */
const amounts = (trace, spec) => (spec.across === "passes" && trace.passes) || trace.steps;

/** The cost stays where it is until a step's passes are paid for. @param {number[][]} path */
const staircase = (path) =>
  path.flatMap((point, i) => (i ? [[point[0], path[i - 1][1]], point] : [point]));

/** What the two axes measure, and their ranges. @param {Moment} now @param {PanelSpec} spec */
function scales({ runners, ghosts, scene: { optimum } }, spec) {
  const traces = [...runners, ...ghosts].flatMap(({ trace }) => trace ?? []);
  const longest = Math.max(1, ...traces.map((trace) => amounts(trace, spec).at(-1) ?? 0));
  // On the gap's log scale, only evenly spaced steps make linear convergence a straight line.
  const isLog = spec.across !== "steps" || (!spec.gap && longest > MOST_LINEAR_STEPS);
  const first = Number.isFinite(traces[0].costs[0]) ? traces[0].costs[0] : optimum.cost;
  const peak = Math.max(
    ...traces.map(({ costs }) => Math.max(...costs) || first),
    ...(traces[0].held ?? []),
  );
  // Below the floor a gap is rounding error or, in a race, long since decided.
  const floor = Math.max(
    1e-14 * optimum.cost,
    (spec.across === "steps" ? 1e-17 : 1e-6) * first,
    1e-290,
  );
  const gapTop = Math.max(Math.min(peak, 1e6 * first) - optimum.cost, 1e3 * floor);
  return {
    isLog,
    last: isLog ? roundUp(longest, [1, 10]) : roundUp(longest),
    across: (/** @type {number} */ amount) => (isLog ? Math.log10(1 + amount) : amount),
    up: (/** @type {number} */ cost, least = optimum.cost) =>
      spec.gap ? Math.max(cost - least, floor * 1e-9) : cost,
    heights:
      spec.heights ??
      (spec.gap
        ? [Math.ceil(Math.log10(floor)) - 0.3, Math.ceil(2 * Math.log10(gapTop)) / 2 + 0.2]
        : [-0.03, 1.08].map(
            (share) =>
              share * roundUp(Math.min(peak, 4 * first) || 1, [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8]),
          )),
  };
}

/** Where to stop early. @param {Painter} painter @param {Trace} trace @param {number[][]} held */
function markLeastHeld(painter, { steps, leastHeld }, held) {
  if (leastHeld === undefined) return;
  const [x] = held[steps.indexOf(leastHeld)];
  const { ranges, box } = painter.projection;
  painter.line(
    ranges[1].map((y) => [x, y]),
    { color: "held", width: 1.3, dash: [4, 4] },
  );
  const at = [painter.pixel([x, ranges[1][0]])[0], box.top + 2.7 * painter.font.size];
  const side = at[0] > box.left + box.width / 2 ? "left" : "right";
  painter.label(`least held-out cost: step ${figure(leastHeld, 7)}`, at, "held", side);
}

/** @type {PanelKind} */
export const cost = {
  axes(now, spec) {
    // The ranges are rounded up, so that an axis changes seldom while a slider moves.
    const { isLog, last, across, heights } = scales(now, spec);
    const ticks = [0, 1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7].filter((tick) => tick <= last);
    const name = spec.across === "passes" ? "passes" : "step";
    return {
      xaxis: {
        range: [-0.02 * across(last), 1.04 * across(last)],
        title: { text: isLog ? `${name} (log scale)` : name, standoff: 6 },
        ...(isLog
          ? { tickvals: ticks.map(across), ticktext: ticks.map((tick) => figure(tick)) }
          : {}),
        ...(last <= 5 && !isLog ? { dtick: 1 } : {}),
      },
      yaxis: {
        range: heights,
        ...(spec.gap
          ? {
              type: "log",
              dtick: spec.across === "steps" ? 3 : 1,
              title: { text: "cost − least cost", standoff: 6 },
            }
          : {}),
      },
    };
  },

  draw(painter, now, spec) {
    const { across, up } = scales(now, spec);
    const least = now.scene.optimum.cost;
    if (now.showsOptimum && !spec.gap) {
      painter.line(
        painter.projection.ranges[0].map((x) => [x, least]),
        { color: "optimum", width: 1.5, dash: [6, 5] },
      );
    }
    for (const { trace, frame, letter, color, least: own } of now.ghosts) {
      if (!trace) continue;
      const path = Array.from(trace.steps, (step, i) => [across(step), up(trace.costs[i], own)]);
      painter.line(path, { color, width: 1.6, alpha: 0.85 });
      painter.marks([path[frame]], { color, radius: 4, halo: true });
      painter.tag(
        letter,
        color,
        path.findLast((point, i) => i <= frame && painter.shows(point)) ?? path[0],
      );
    }
    for (const { trace, frame, color } of now.runners) {
      /** @param {Numbers} costs */
      const along = (costs) =>
        Array.from(amounts(trace, spec), (amount, i) => [across(amount), up(costs[i])]);
      const path = along(trace.costs);
      if (now.tool !== "hand" && !color)
        painter.line(path.slice(frame), { color: "rule", width: 1.2 });
      if (trace.held && !spec.gap && !color) {
        const held = along(trace.held);
        markLeastHeld(painter, trace, held);
        painter.line(held.slice(0, frame + 1), { color: "held", width: 2.2 });
        painter.marks([held[frame]], { color: "held", radius: 4.5, hollow: true, halo: true });
      }
      const done = path.slice(0, frame + 1);
      painter.line(spec.across === "passes" ? staircase(done) : done, {
        color: color ?? "path",
        width: color ? 1.8 : 2.5,
      });
      painter.pointer(path[frame], color ?? "current");
      if (color) continue;
      const rate = trace.rates ? `α = ${figure(trace.rates[frame], 2)}, ` : "";
      painter.readout(
        `${rate}${spec.symbol ?? "cost"} = ${figure(trace.costs[frame], 5)}`,
        "current",
      );
    }
  },
};

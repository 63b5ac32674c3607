"""Where each of several runs ends: in a race, or on a surface."""

from core.fitting.notes import notes_on
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.panels import cost
from ui.panels.result_tables import shown
from ui.views.map import outcomes
from ui.views.race import Racer, racers
from ui.widgets import text

_FIGURES = "Steps to 1%", "Passes to 1%", "Steps in all", "Passes in all", "Final cost", "Gap"
_MEANINGS = (
    "“To 1%” is the point from which the cost stays within 1% of the least. The gap is the final "
    "cost minus the least."
)


def _row(racer: Racer) -> list[str]:
    descent, arrival = racer.descent, racer.arrival
    trace, optimum = descent.trace, descent.reference
    if descent.is_running:
        return [racer.label, shown(descent.rate, 3), "running", *"…" * 6]
    return [
        racer.label,
        shown(descent.rate, 3),
        trace.status if racer.experiment.fit.network else cost.verdict(racer.experiment)["kind"],
        *([f"{arrival[0]:,}", figure(arrival[1])] if arrival else ["–", "–"]),
        f"{trace.length:,}",
        figure(trace.passes[-1], 4),
        shown(trace.costs[-1]),
        shown(max(trace.costs[-1] - optimum.cost, 0) if optimum.exists else None, 2),
    ]


def show(experiment: Experiment) -> None:
    entered, optimum = racers(experiment), experiment.fit.reference
    running = [racer for racer in entered if not racer.objection]
    running.sort(key=lambda r: (r.arrival is None, r.arrival, r.descent.trace.costs[-1]))
    rows = []
    if optimum.is_certain and optimum.exists:
        rows.append(["Exact solution", "–", "optimum", *"––––", shown(optimum.cost), "0"])
    elif optimum.is_certain:
        rows.append(["Exact solution", "–", "no optimum", *"––––––"])
    elif optimum.exists:
        rows.append(["A search", "–", optimum.name, *"––––", shown(optimum.cost), "0"])
    rows += map(_row, running)
    text.table("Finishing table", ["Entrant", "α", "Outcome", *_FIGURES], rows)
    refusals = [f"{r.label} did not start. {r.objection}" for r in entered if r.objection]
    text.fine_print([_MEANINGS, *refusals, *notes_on(experiment.fit)])


def on_a_surface(experiment: Experiment) -> None:
    rows = []
    for one in outcomes(experiment):
        run, start = one.run, one.place(one.run.trace.thetas[0])
        end = ["…"] * 3 if run.is_running else [one.place(), one.height, f"{run.trace.length:,}"]
        rows.append([run.solver.title, shown(run.rate, 3), start, one.ending.brief, *end])
    header = ["Optimizer", "α", "From", "Outcome", "To", "f", "Steps"]
    text.table("Where each run ends", header, rows)

"""A student's own iterates, on the stage beside the right run."""

import numpy as np

from core.loops.examine import examine
from core.loops.finding import Finding
from data.printouts import read_printout
from ui.compute.experiment import Experiment
from ui.scene.wire import Json, digest, part

_MOST_FRAMES = 300


def finding_for(experiment: Experiment, printed: str, rate: float | None) -> Finding:
    """The loop is judged with this page's table, model and λ."""

    def build() -> Finding:
        formulation = experiment.formulation
        own = experiment.but(learning_rate=rate, strength=formulation.problem.penalty.strength)
        width, rows = len(formulation.coefficient_names), formulation.problem.rows
        return examine(formulation.design, own.settings, read_printout(printed, width, rows))

    return experiment.cached(("finding", digest(printed), rate), "fit", build)


def pasted_ghost(experiment: Experiment, printed: str, rate: float | None) -> Json:
    def build() -> Json:
        return loop_ghost(experiment, finding_for(experiment, printed, rate))

    return experiment.cached(("loop", digest(printed), rate), "fit", build)


@np.errstate(all="ignore")
def loop_ghost(experiment: Experiment, finding: Finding) -> Json:
    fit, last = experiment.fit, len(finding.path) - 1
    later = np.geomspace(1, max(last, 1), _MOST_FRAMES - 100).round().astype(int)
    rows = np.union1d(np.arange(min(last, 100)), later.clip(max=last))
    steps = finding.steps[rows]
    thetas = fit.problem.centred(fit.problem.from_user(finding.path[rows][:, fit.places]))
    costs = np.nan_to_num(fit.problem.cost(thetas), nan=1e300, posinf=1e300)
    return {
        "letter": "You",
        "color": "pasted",
        "label": "your loop",
        "trace": part({"steps": steps, "thetas": thetas, "costs": costs}),
        "optimum": None,
        "least": fit.reference.cost,
        "values": {},
        "remove": None,
    }

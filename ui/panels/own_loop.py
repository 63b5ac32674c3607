"""A student's own iterates, on the stage beside the right run."""

import numpy as np

from core.diagnosis.loops import Finding, examine
from data.iterates import read_iterates
from ui.compute.experiment import Experiment
from ui.scene.wire import Json, digest, part

_MOST_FRAMES = 300


def finding_for(experiment: Experiment, printed: str, rate: float) -> Finding:
    """The loop is judged with this page's table, model and λ."""

    def build() -> Finding:
        formulation = experiment.formulation
        own = experiment.but(learning_rate=rate, strength=formulation.problem.penalty.strength)
        iterates = read_iterates(printed, len(formulation.coefficient_names))
        return examine(formulation.design, own.settings, iterates)

    return experiment.cached(("finding", digest(printed), rate), "fit", build)


def pasted_ghost(experiment: Experiment, printed: str, rate: float) -> Json:
    def build() -> Json:
        return loop_ghost(experiment, finding_for(experiment, printed, rate))

    return experiment.cached(("loop", digest(printed), rate), "fit", build)


@np.errstate(all="ignore")
def loop_ghost(experiment: Experiment, finding: Finding) -> Json:
    fit, last = experiment.fit, len(finding.path) - 1
    later = np.geomspace(1, last, _MOST_FRAMES - 100).round().astype(int)
    steps = np.union1d(np.arange(min(last, 100)), later)
    thetas = fit.problem.centred(fit.problem.from_user(finding.path[steps][:, fit.places]))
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

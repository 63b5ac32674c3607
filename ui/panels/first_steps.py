"""The first steps as numbers, to check a calculation by hand against."""

import numpy as np

from ui.compute.experiment import Experiment
from ui.panels.parameters import by_influence, full_symbol, units
from ui.panels.sheet import cells, sheet
from ui.scene.pieces import action, toggle
from ui.scene.wire import Json

_STEPS, _MOST_SHOWN = 5, 4


@np.errstate(all="ignore")
def first_steps_panel(experiment: Experiment) -> Json:
    fit, trace, settings = experiment.fit, experiment.descent.trace, experiment.settings
    problem = fit.problem
    thetas = problem.centred(trace.thetas[: _STEPS + 1])
    gradients = problem.gradient(thetas)
    caption = "θ is in the table's units, and the steps are taken in those units."
    toggles = []
    if settings.standardize:
        caption = "θ is standardized: the steps use (x − mean) / standard deviation in place of x."
        caption = units(fit) if fit.curve else caption
        toggles = [toggle("table_units", settings.table_units)]
    if settings.standardize and settings.table_units:
        thetas = problem.to_user(thetas)
        gradients = gradients @ problem.from_user(np.eye(problem.size)).T
        scaled = "scaled parameters" if fit.curve else "standardized features"
        caption = (
            f"θ is converted to the table's units. The steps were taken on {scaled}, "
            "so θ − α × slope does not give the next row here."
        )
        toggles.append(action("Run without standardizing", {"standardize": False}))
    shown = list(range(problem.size))
    if problem.size > _MOST_SHOWN:
        shown = sorted(by_influence(experiment)[:_MOST_SHOWN])
        which = (
            f"{_MOST_SHOWN} of {problem.size}"
            if fit.curve
            else f"the {_MOST_SHOWN} largest weights"
        )
        caption += f" These are {which}."
    if problem.penalty.has_l1:
        caption += " Slopes leave out the L1 penalty."
    names = [full_symbol(fit, j) for j in shown]
    if fit.curve and settings.table_units:
        names = [fit.parameter_names[j] for j in shown]
    table = np.column_stack([thetas[:, shown], gradients[:, shown], trace.costs[: len(thetas)]])
    return sheet(
        "The first steps",
        ["step", *names, *(f"slope along {name}" for name in names), "cost"],
        [[str(step), *cells(row, 6)] for step, row in enumerate(table)],
        followsSteps=True,
        wide=True,
        toggles=toggles,
        caption=caption,
    )

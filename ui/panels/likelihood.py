"""From each row's probability to their product, and from its logarithm to log-loss."""

import math

import numpy as np

from core.wording import count, figure
from ui.compute.experiment import Experiment
from ui.panels import cost
from ui.panels.axes import axis, line, plot_2d
from ui.panels.fit import class_keys
from ui.panels.sheet import Page, as_numbers, line_numbers, sheet, shown_of
from ui.scene.pieces import panel
from ui.scene.wire import Json, part


def _power(logarithm: float) -> str:
    """Spells e to this power, which is often too small for a float."""
    if not -1e15 < logarithm < -700:
        return figure(math.exp(min(logarithm, 0)), 4)
    exponent, rest = divmod(logarithm / math.log(10), 1)
    return f"{10**rest:.2f}e{exponent:.0f}".replace("-", "−")


@np.errstate(all="ignore")
def _rows_panel(experiment: Experiment) -> Json:
    fit, descent = experiment.fit, experiment.descent
    problem, frames, rows = fit.problem, cost.frames(descent), shown_of(np.arange(len(fit.dataset)))
    (matrix, target), thetas = problem.gather(rows), descent.trace.thetas[frames]
    scores = problem.predictor.scores(thetas, matrix)
    logs, chances = -problem.loss.value(scores, target), problem.loss.predict(scores)
    losses = descent.trace.costs[frames] - problem.penalty.value(thetas)
    is_binary = problem.loss.outputs == 1
    fixed = line_numbers(fit, rows), [fit.dataset.classes[int(label)] for label in target]
    pages = []
    for log, chance, loss in zip(logs, chances, losses.tolist(), strict=True):
        moving = [chance, np.exp(log), log] if is_binary else [np.exp(log), log]
        totals = [
            (f"likelihood: the product of all {problem.rows:,} p", _power(-problem.rows * loss)),
            ("its logarithm: the sum of the last column", figure(-problem.rows * loss, 5)),
            (f"log-loss: minus that sum ÷ {count(problem.rows, 'row')}", figure(loss, 5)),
        ]
        pages.append(Page(as_numbers(*moving), totals, left_out=problem.rows - len(rows)))
    positive = [f"chance of {fit.dataset.classes[1]}"] if is_binary else []
    return sheet(
        "From likelihood to log-loss",
        ["line in file", fit.dataset.target_name, *positive, "p", "log p"],
        list(zip(*fixed, strict=True)),
        pages,
        tall=True,
        caption="p is the probability that the model gives to what happened in that row.",
    )


def likelihood_panels(experiment: Experiment) -> list[Json]:
    chances = np.geomspace(0.01, 1, 80)
    across = axis("p, the probability of what happened", (0, 1.03))
    curve = line(chances, -np.log(chances), "@rule", 2)
    drawn = part(plot_2d(across, axis("loss, −log p", (-0.2, 4)), [curve]))
    legend = class_keys(experiment.fit.dataset)
    caption = "The less likely the model thought a row's true class, the larger its loss."
    return [
        experiment.cached("likelihood", "run", lambda: _rows_panel(experiment)),
        panel("surprise", "Each row's loss", drawn, legend=legend, caption=caption),
    ]

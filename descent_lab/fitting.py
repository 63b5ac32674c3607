"""From a table and a request to a result: the one way that the command and Python both take."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import InputError
from core.fitting.selection import chosen_by
from core.objective.conventions import conventions, mix_from_sklearn
from core.wording import count
from descent_lab import loading
from descent_lab.request import Request
from descent_lab.result import Reader, Result
from descent_lab.second_table import SecondTableReader
from ui.compute.experiment import Experiment

if TYPE_CHECKING:  # the command must not wait for it
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Job:
    """A table that has been read and prepared. The long work is still to come."""

    request: Request
    reader: Reader
    experiment: Experiment
    guess: list[str]  # a note, if the target is one
    has_totals: bool = False  # that were skipped

    @classmethod
    def of(cls, source: "Path | pd.DataFrame", request: Request) -> "Job":
        needed = request.columns if isinstance(source, Path) else ()  # a frame is read whole
        table = loading.read(source, request, needed)
        try:
            experiment, guess = loading.prepare(table, request)
        except InputError:
            if not needed:
                raise
            # The advice on a missing code depends on the other columns' values too.
            table = loading.read(source, request)
            experiment, guess = loading.prepare(table, request)
        reader = SecondTableReader.of(source, table, experiment.prepared.unedited, request)
        file = source.name if isinstance(source, Path) else None
        has_totals = any(lines.why == "totals" for lines in table.left_out)
        return cls(request, reader, experiment.but(file=file), guess, has_totals)

    def result(self, chooses_solver: bool = False) -> Result:
        request, experiment = self.request, _in_own_convention(self.experiment)
        settings, notes = experiment.settings, []
        if self.has_totals:
            keeping = request.spelling.of({"keep_totals": True})
            notes.append(f"If the rows that look like totals are data, pass {keeping}.")
        if request.rule:
            strength, note = chosen_by(request.rule, experiment.formulation, settings.split_seed)
            experiment = experiment.but(strength=strength)
            notes.append(note)
        if settings.holdout and not experiment.held_out:
            rows = count(len(experiment.split.whole), "row")
            notes.append(f"No row is held out: {settings.holdout:g} of {rows} is too few.")
        if chooses_solver:
            from core.diagnosis.solver_choice import arriving_solver

            solver = arriving_solver(experiment.fit)
            experiment = experiment.but(solver=solver, solver_is_guessed=True)
        if settings.solver != "exact" and (objection := experiment.objection):
            raise InputError(f"{request.spelling.name('solver')} cannot run here. {objection}")
        return Result(experiment, self.reader, self.guess, [*notes, *request.about_idle_options()])


def _in_own_convention(experiment: Experiment) -> Experiment:
    """A `strength` and `l1_ratio` given in another tool's terms, as λ and ρ."""
    settings = experiment.settings
    if settings.convention == "lambda":
        return experiment
    problem = experiment.formulation.problem
    if settings.convention == "scikit-learn":
        experiment = experiment.but(l1_ratio=mix_from_sklearn(problem.penalty.l1_ratio, problem))
        problem = experiment.formulation.problem
    unit = conventions(problem).get(settings.convention)
    if unit is None:
        raise InputError(
            f"'convention' is '{settings.convention}', which has no name for this penalty. "
            "Leave it out, and give 'strength' as λ."
        )
    if settings.strength is None:
        return experiment
    if unit.is_inverse and not settings.strength:
        raise InputError(f"'strength' is scikit-learn's {unit.symbol} here, so it must be above 0.")
    return experiment.but(strength=unit.to_strength(settings.strength))

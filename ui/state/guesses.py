"""What the lab chooses on an own table until the user does: the target and the solver.

A guess is written into the settings, so that a link names it, and marked, so that it can be redone.
"""

from contextlib import suppress
from dataclasses import replace

from core.diagnosis.solver_choice import arriving_solver, is_too_large_to_wait_for
from core.errors import InputError
from core.objective.models import MODELS
from core.settings import Settings
from core.settings.fields import NETWORK_SETTINGS, TUNING, Entrant
from data.preparing.targets import default_target
from data.table import Table
from ui.compute.experiment import Experiment
from ui.state.changes import reset

# These suit one own table, or all the samples.
OF_A_NETWORK = (
    *(*NETWORK_SETTINGS, "solver", *TUNING, "batch_size", "steps", "min_change", "many_starts"),
    *("holdout", "strength", "l1_ratio"),
)


def for_a_new_table(settings: Settings) -> Settings:
    """Let the solver be guessed if it is plain descent, which most pages open with. A network
    starts afresh, since its size and its training must suit the table."""
    if MODELS[settings.model].is_network:
        settings = reset(settings, *OF_A_NETWORK)
    return replace(settings, safeguards=True, solver_is_guessed=settings.solver == "gd")


def untuned(entrants: tuple[Entrant, ...]) -> tuple[Entrant, ...]:
    return tuple(tuple(item for item in each if item[0] not in TUNING) for each in entrants)


def without_opening_rates(settings: Settings, opening: Settings) -> Settings:
    """The race opens with rates that suit its sample, and could diverge on any other table, or
    where the loss's curvature has no bound."""
    model = MODELS[settings.model]
    loss = model.loss.for_classes(2)
    could_diverge = settings.safeguards or not (loss.has_bounded_curvature and model.is_linear)
    if not (could_diverge and settings.entrants == opening.entrants):
        return settings
    return replace(settings, entrants=untuned(settings.entrants))


def with_target(settings: Settings, table: Table) -> Settings:
    if settings.has_own_table and settings.target is None:
        with suppress(InputError):  # the fit will say why there is none
            target = default_target(table, settings)
            settings = replace(settings, target=target, target_is_guessed=True)
    if settings.target_is_guessed and settings.target in settings.log:  # as good as chosen
        return replace(settings, target_is_guessed=False)
    return settings


def with_solver(experiment: Experiment) -> Experiment:
    """Guess the solver, unless the user has tuned the one that was running."""
    settings = experiment.settings
    if not settings.solver_is_guessed or settings.is_tuned_by_hand or settings.entrants:
        return experiment
    # Plain descent may arrive under another λ, but the sliders would then change at each release.
    has_newton = settings.solver == "newton" and not experiment.objection
    if has_newton and is_too_large_to_wait_for(experiment.fit):
        return experiment
    solver = experiment.cached("arriving solver", "fit", lambda: arriving_solver(experiment.fit))
    return experiment.but(solver=solver)


def without_target(settings: Settings) -> Settings:
    if not settings.target_is_guessed:
        return settings
    return reset(settings, "target", "target_is_guessed")


def without_solver(settings: Settings) -> Settings:
    if not settings.solver_is_guessed:
        return settings
    return reset(settings, "solver", "solver_is_guessed", *TUNING)

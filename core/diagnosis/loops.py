"""What a student's own loop does, told from its iterates alone."""

from dataclasses import dataclass, replace

import numpy as np

from core import progress
from core.design.design import Design
from core.diagnosis.judge import verdicts
from core.diagnosis.suspects import ADVICE, Suspect, suspects
from core.errors import InputError
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Formulation
from core.numerics.arrays import Matrix, Vector
from core.objective.linear import linear_problem
from core.objective.problem import Problem
from core.settings import Settings
from core.solvers.mistakes import Mistake, Perceptron
from core.wording import count, figure, listing

_OVERFLOWING = 1e30  # an iterate this large may be followed by infinity or NaN
_SINGLE_PRECISION = 2e-7
_MOST_STEPS_RETRACED = 400
_MOST_WORK_FOR_A_VERDICT = 2e9


@dataclass(frozen=True, eq=False)
class Finding:
    name: str
    message: str
    path: Matrix  # the student's iterates, in the table's units
    settings: Settings  # of the right run to compare them with


def _before_overflow(thetas: Matrix) -> Matrix:
    sizes = np.abs(thetas).max(axis=1)
    usable = int(np.logical_and.accumulate(sizes < 1e100).sum())
    if usable < len(thetas) and not (sizes[: usable + 1] > _OVERFLOWING).any():
        raise InputError(f"'thetas' holds NaN in row {usable}, and no overflow comes before it.")
    if usable < 2:
        raise InputError("'thetas' needs at least two finite rows: a θ, and the one after it.")
    return thetas[:usable]


def _rounding(thetas: Matrix) -> Matrix:
    """How far printing may have moved each value, whether to decimals or to digits."""
    exponents = np.floor(np.log10(np.maximum(np.abs(thetas), 1e-300)))
    some = thetas[:: len(thetas) // 200 + 1].ravel()
    written = [np.format_float_scientific(value, trim="-").split("e") for value in some[some != 0]]
    digits = [len(mantissa.lstrip("-").replace(".", "")) for mantissa, _ in written]
    last_places = [int(power) - n + 1 for n, (_, power) in zip(digits, written, strict=True)]
    last = min(last_places, default=-6)
    # Round figures, as in a calculation by hand, are taken at their word to three places.
    places = np.maximum(min(last, -3), exponents + 1 - max([*digits, 3]))
    return np.asarray(10.0**places / 2 + 1e-14 * np.abs(thetas))


def _first_misfit(suspect: Suspect, thetas: Matrix, rounding: Matrix) -> int | None:
    """The first step that this rule cannot have taken, allowing for the rounding on both sides."""
    problem = suspect.problem
    rule = Mistake(suspect.rate) if isinstance(suspect.rule, Perceptron) else suspect.rule
    has_l1, identity = problem.penalty.has_l1, np.eye(problem.size)
    smooth = replace(suspect, rule=rule, problem=problem.at_strength(0.0) if has_l1 else problem)
    nudges = 1e-6 * identity  # at zero, where a bounded loss is at its most curved
    reach = np.abs(smooth(nudges) - smooth(-nudges)) / 2e-6 + (identity if has_l1 else 0)
    blur, first = rounding + _SINGLE_PRECISION * np.abs(thetas), 0
    while first < len(thetas) - 1:
        progress.update("Comparing the steps", first / len(thetas))
        steps = np.arange(first, min(first + min(first + 2, 64), len(thetas) - 1))
        expected, first = suspect(thetas[steps]), int(steps[-1]) + 1
        move = np.abs(expected - thetas[steps])
        allowed = 1.1 * (blur[steps + 1] + blur[steps] @ reach) + 1e-5 * move
        if (misses := ~(np.abs(expected - thetas[steps + 1]) <= allowed).all(axis=1)).any():
            return int(steps[misses.argmax()]) + 1
    return None


def _drift(suspect: Suspect, thetas: Matrix, rounding: Matrix) -> float:
    """How many roundings the rule strays by when run from the start, as tiny differences add up."""
    theta, most = thetas[:1], 0.0
    for step in range(1, min(len(thetas), _MOST_STEPS_RETRACED)):
        progress.update("Retracing the run", step / _MOST_STEPS_RETRACED)
        theta = suspect(theta)
        misses = np.abs(theta - thetas[step]) / rounding[step]
        most = max(most, float(np.nan_to_num(misses, nan=np.inf).max()))
    return most


def _closest(fitting: list[Suspect], thetas: Matrix, rounding: Matrix) -> list[Suspect]:
    if len({suspect.name for suspect in fitting}) < 2:
        return fitting
    drifts = [_drift(suspect, thetas, rounding) for suspect in fitting]
    bar = 3 * min(drifts) + 2 if min(drifts) < 20 else np.inf
    return [suspect for suspect, drift in zip(fitting, drifts, strict=True) if drift <= bar]


def _spelt(theta: Vector) -> str:
    return f"[{listing((figure(value, 7).replace(',', '') for value in theta.tolist()), 12)}]"


def _first_difference(right: Suspect, thetas: Matrix, step: int) -> str:
    before, got = thetas[step - 1], thetas[step]
    expected = right(before[None])[0]
    message = (
        f"Your loop fits none of the known rules. It first differs at step {step:,}: from "
        f"{_spelt(before)} the expected θ is {_spelt(expected)}, and it got {_spelt(got)}."
    )
    ratios = (got - before) / (expected - before)
    if len(ratios) > 1 and np.ptp(ratios) < 1e-3 * abs(ratios[0]):
        message += f" That is {figure(float(ratios.mean()))} times the expected move."
    return message


def _likely_cause(problem: Problem, rate: float, thetas: Matrix, rounding: Matrix) -> str:
    """Textbooks scale the penalty in several ways, and a loop may be right in one of those."""
    strength, rows = problem.penalty.strength, problem.rows
    for share in (1 / 2, 1 / (2 * rows), 1 / rows, 2) if strength else ():
        right = next(suspects(problem.at_strength(strength * share), rate))
        if not _first_misfit(right, thetas, rounding):
            return (
                f" Every step is right for λ = {figure(strength * share, 6)}: here the penalty is "
                "λ Σθ², with the gradient 2λθ and no m."
            )
    return " See that α is the loop's own, and that θ is given at every step, intercept first."


def _verdict(design: Design, settings: Settings) -> str:
    fit = Fit.of(design, settings)
    steps = int(np.clip(_MOST_WORK_FOR_A_VERDICT // fit.problem.work, 100, Settings.steps))
    settings = replace(settings, steps=steps)
    verdict, forecast = verdicts(fit, settings, Descent.of(fit, settings))
    remedy = f" Remedy: {verdict.remedy.label}." if verdict.remedy else ""
    return f"“{forecast.sentence}”{remedy}"


@np.errstate(all="ignore")
def examine(design: Design, settings: Settings, thetas: Matrix) -> Finding:
    """`settings` gives the model, λ and α. Each row of `thetas` has every coefficient."""
    assert settings.learning_rate
    rate, formulation = settings.learning_rate, Formulation.of(design, settings)
    if thetas.shape[1] != len(formulation.coefficient_names):
        raise InputError(
            f"'thetas' has {count(thetas.shape[1], 'value')} in a row, and this model has "
            f"{len(formulation.coefficient_names)}: {listing(design.names)}."
        )
    loss, penalty = formulation.problem.loss, formulation.problem.penalty
    problem = linear_problem(design.as_read, loss, penalty.strength, penalty.l1_ratio)
    thetas = _before_overflow(thetas)
    rounding = _rounding(thetas)
    misfits = {each: _first_misfit(each, thetas, rounding) for each in suspects(problem, rate)}
    fitting = _closest([suspect for suspect, step in misfits.items() if not step], thetas, rounding)
    names = list(dict.fromkeys(suspect.name for suspect in fitting))
    # A wrong rule can coincide with the right one; but if climbing fits too, nothing has moved.
    is_right = "correct" in names and "wrong-sign" not in names
    name = "correct" if is_right else names[0] if len(names) == 1 else "unknown"

    found = next((suspect for suspect in fitting if suspect.name == name), None)
    path = found.in_table_units(thetas) if found else thetas
    start = found.in_own_units(thetas[0]) if found else thetas[0]
    right = Settings(
        **{key: getattr(settings, key) for key in ("model", "delta", "intercept", "degree")},
        standardize=name == "standardized",
        strength=penalty.strength,
        l1_ratio=penalty.l1_ratio,
        learning_rate=rate,
        start=tuple(start.tolist()),
    )
    if name == "correct":
        message = f"Your loop takes the right steps. At α = {figure(rate, 6)} its verdict is "
        message += _verdict(design, right)
        if others := [other for other in names if other != "correct"]:
            message += f" On this data and to these digits, {listing(others)} would look the same."
    elif name != "unknown":
        figures = {"twice": figure(2 * rate), "stronger": figure(penalty.strength / rate)}
        message = ADVICE[name].format(rows=problem.rows, **figures)
    elif names:
        message = (
            f"These θs cannot tell apart: {listing(names, 12)}. Give more digits, or steps from "
            "where θ is still moving."
        )
    else:
        rights = {each: step or 0 for each, step in misfits.items() if each.name == "correct"}
        longest = max(rights, key=rights.__getitem__)
        message = _first_difference(longest, thetas, rights[longest])
        message += _likely_cause(problem, rate, thetas, rounding)
    return Finding(name, message, path, right)

"""The cost and the update rules in LaTeX. A user's names enter only as character codes."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from core.curves.problem import CurveProblem
from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.formulas.latex import column_symbol, latex_pieces, parameter_symbol
from core.losses.base import LINEAR_SCORE
from core.networks.problem import NetworkProblem
from core.numerics.arrays import Indices
from core.solvers.base import CURVATURES, RateSolver
from core.solvers.driver import Move
from core.wording import figure, without_unit

_L1, _L2 = r"\sum_{j\ge1}|\theta_j|", r"\sum_{j\ge1}\theta_j^2"

# A quantity that is not listed is set as its own name.
_SYMBOLS = {
    "theta": r"\theta",
    "rate": r"\alpha",
    "own_rate": r"\eta",
    "gradient": r"\nabla J(\theta)",
    "batch_gradient": r"\nabla J_{\text{batch}}(\theta)",
    "gradient_ahead": r"\nabla J(\tilde\theta)",
    "ahead": r"\tilde\theta",
    "velocity": "v",
    "beta": r"\beta",
    "memory": r"\gamma",
    "mean": r"\bar g",
    "squares": "s",
    "epsilon": r"\varepsilon",
    "hessian": "H",
    "normal": "G",
    "damped": "B",
    "damping": r"\mu",
    "inverse": r"\hat H^{-1}",
    "direction": "d",
    "share": r"\tau",
    "l1": r"\lambda\rho",
    "t": "t",
}
_MEANINGS = {
    "velocity": "v is the last move",
    "ahead": "θ̃ is where momentum alone would lead",
    "own_rate": "η is each parameter's own learning rate",
    "squares": "s accumulates squared gradients",
    "memory": "γ is the share of s that is kept",
    "mean": "ḡ is a running mean of gradients",
    "hessian": "H holds the second derivatives",
    "normal": "G is the curvature that the cost would have if the model were straight in θ",
    "damping": (
        "D holds the largest diagonal that G has had; the damping μ is doubled until the cost "
        "falls, and divided by 5 after each step"
    ),
    "inverse": "Ĥ estimates the curvature from the last few moves",
    "share": "τ is halved from 1 until the cost falls",
    "l1": "f is the cost without its L1 part; shrink(x, c) moves x by c towards 0, stopping there",
}
_SLOT = re.compile(r"<(old )?(\w+)>")
_MOST_SHOWN = 3


def _of_a_curve(problem: CurveProblem) -> list[str]:
    formula = problem.formula
    symbols = {name: parameter_symbol(name) for name in formula.parameters}
    short = [without_unit(name) or name for name in formula.inputs]
    names = (
        short if len({*short, *formula.parameters}) == len(symbols) + len(short) else formula.inputs
    )
    symbols |= zip(formula.inputs, map(column_symbol, names), strict=True)
    *pieces, last = latex_pieces(formula.tree, symbols)
    cost = problem.loss.formula.replace(LINEAR_SCORE, r"\hat y")
    return [r"\hat y = {}", *pieces, rf"{last},\quad", f"J = {cost}"]


def _of_a_network(problem: NetworkProblem, pieces: list[str], legends: list[str]) -> list[str]:
    name = problem.predictor.function.title
    unit = "b + w^{\\top}x" if name == "linear" else rf"\operatorname{{{name}}}(b + w^{{\top}}x)"
    pieces = [*pieces[:-1], *(rf"{piece},\enspace" for piece in (pieces[-1], *legends))]
    renamed = {LINEAR_SCORE: "z", r"\theta_k^{\top}x": "z_k", r"_{j\ge1}": " ", r"\theta_j": "w"}
    for old, new in renamed.items():
        pieces = [piece.replace(old, new) for piece in pieces]
    return [*pieces, rf"\text{{unit}} = {unit}"]


def cost(fit: Fit) -> list[str]:
    """The formula comes in pieces, between which a line may break."""
    if fit.curve:
        return _of_a_curve(fit.curve)
    loss, penalty = fit.problem.loss, fit.problem.penalty
    pieces = [rf"J(\theta) = {loss.formula}"]
    always = fit.model.penalty == "always"
    if always or penalty.strength:
        mixture = rf"\Big(\rho{_L1} + (1-\rho){_L2}\Big)"
        pure = {} if always and fit.model.mixes else {0.0: _L2, 1.0: _L1}
        pieces.append(rf"{{}} + \lambda{pure.get(penalty.l1_ratio, mixture)}")
    legends = [loss.legend] if loss.legend else []
    if fit.network:
        return _of_a_network(fit.network, pieces, legends)
    if not fit.is_linear:
        legends.append(f"z = {fit.problem.predictor.formula}")
    for legend in legends:
        pieces[-1] += r",\enspace"
        pieces.append(legend)
    if fit.is_linear:
        return pieces
    # Any other predictor has no intercept to spare from the penalty.
    return [piece.replace(LINEAR_SCORE, "z").replace(r"j\ge1", "j") for piece in pieces]


def _symbol(name: str) -> str:
    return _SYMBOLS.get(name) or rf"\text{{{name.replace('_', ' ')}}}"


def glossary(descent: Descent) -> str:
    solver = descent.solver
    used = {name for _, line in solver.rule(descent.problem) for _, name in _SLOT.findall(line)}
    notes = [meaning for name, meaning in _MEANINGS.items() if name in used]
    if decay := solver.decay:
        decayed = f"{figure(descent.rate or 0, 6)} / (1 + {figure(decay, 6)} × step)"
        notes.insert(0, f"α has decayed to {decayed}")
    elif isinstance(solver, RateSolver) and (period := solver.period):
        course = "halves" if solver.schedule == "step" else "falls to zero along a cosine"
        notes.insert(0, f"α began at {figure(solver.rate, 6)}, and {course} every {period:,} steps")
    return f"{'; '.join(notes)}." if notes else ""


def rule(descent: Descent) -> str:
    lines, penalty = descent.solver.rule(descent.problem), descent.problem.penalty
    renewed = {name for _, formula in lines for old, name in _SLOT.findall(formula) if old}

    def spell(old: bool, name: str) -> str:
        symbol = _symbol(name)
        if penalty.has_l1:
            symbol = symbol.replace(r"\nabla J", r"\nabla f")  # the smooth part alone
        if penalty.l1_ratio == 1:
            symbol = symbol.removesuffix(r"\rho")
        return f"{{{symbol}}}" if old or name not in renewed else f"{{{symbol}}}'"

    return _aligned([f"{spell(False, name)} &= {_fill(formula, spell)}" for name, formula in lines])


def worked(descent: Descent, move: Move, derived: int) -> tuple[str, Indices]:
    """The rule with this step's numbers, and which parameters they are for: the one whose slope
    is `derived` beside it, and those that move most."""
    problem, solver = descent.problem, descent.solver
    interest = np.abs(move.step.theta - move.before.theta)
    interest[derived] = np.inf
    shown = np.sort(np.argsort(-interest, kind="stable")[:_MOST_SHOWN])
    now = {"l1": problem.penalty.l1, **vars(solver), **move.step.values, "theta": move.step.theta}
    if len(shown) == problem.size:
        now |= solver.explain(move.step)
    before = {**move.before.values, "theta": move.before.theta}
    lines = solver.rule(problem)

    def spell(old: bool, name: str) -> str:
        # A product with a matrix involves every parameter, so an extract would not add up.
        in_product = "direction" in now and name in ("gradient", "inverse", *CURVATURES)
        if in_product and len(shown) < problem.size:
            return f"{{{_symbol(name)}}}"
        return _numbers(before.get(name, 0 * move.step.theta) if old else now[name], shown)

    results = [
        f"{_symbol(name)} &\\gets {_fill(formula, spell)} = {spell(False, name)}"
        for name, formula in lines
    ]
    return _aligned(results), shown


def _fill(formula: str, spell: Callable[[bool, str], str]) -> str:
    return _SLOT.sub(lambda slot: spell(bool(slot[1]), slot[2]), formula)


def _aligned(lines: list[str]) -> str:
    return r"\begin{aligned}" + r"\\[2pt]".join(lines) + r"\end{aligned}"


def number(value: float, digits: int = 6) -> str:
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return rf"{mantissa}{{\times}}10^{{{int(exponent)}}}" if exponent else mantissa


def _numbers(value: Any, shown: Indices) -> str:
    if np.ndim(value) == 0:
        return f"{{{number(value)}}}"
    digits = 6 if len(shown) < _MOST_SHOWN else 4  # or the line would outgrow its panel
    rows = [" & ".join(number(cell, digits) for cell in np.atleast_1d(row)) for row in value[shown]]
    return r"\begin{bmatrix}" + r"\\".join(rows) + r"\end{bmatrix}"

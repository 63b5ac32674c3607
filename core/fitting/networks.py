"""From a design and settings to a network's problem."""

from dataclasses import replace

import numpy as np

from core.design.design import Basis, Design
from core.errors import InputError, Mendable
from core.losses.base import Loss
from core.networks.problem import NetworkProblem
from core.networks.usual import usual_activation, usual_hidden, usual_strength
from core.objective.network import MAX_WEIGHTS, Network
from core.objective.penalty import Penalty
from core.settings import Settings
from core.wording import count


def network_of(design: Design, settings: Settings, outputs: int) -> Network:
    """It may be past the limit."""
    terms, hidden = tuple(design.informative.tolist()), settings.hidden
    if hidden is None:
        hidden = usual_hidden(len(design.dataset), len(terms), outputs)
    activation = settings.activation or usual_activation(len(terms))
    return Network(outputs, terms=terms, hidden=hidden, activation=activation)


def _basis(design: Design, standardize: bool) -> Basis:
    """Indicators are centred but not scaled, or a rare label would outweigh every number."""
    usual = design.basis(standardize, drop_redundant=False)
    return replace(usual, scale=np.where(design.is_quantity[1 + usual.kept], usual.scale, 1.0))


def network_problem(
    design: Design, held_out: Design | None, loss: Loss, settings: Settings
) -> NetworkProblem:
    network = network_of(design, settings, loss.outputs)
    if not network.terms:
        raise InputError("No feature varies, so there is nothing to learn from. Choose another.")
    if network.size > MAX_WEIGHTS:
        raise Mendable(
            f"With {count(len(network.terms), 'input')}, these layers have {network.size:,} "
            f"weights, and the limit is {MAX_WEIGHTS:,}. Use fewer units or fewer features.",
            "Use a size that suits the table",
            {"hidden": None},
        )
    strength = settings.strength
    if strength is None:
        strength = usual_strength(len(design.dataset), len(network.terms))
    penalty = Penalty(strength, settings.l1_ratio or 0.0, network.is_weight)
    basis = _basis(design, settings.standardize)
    problem = NetworkProblem(basis, network, loss, penalty, held_rows=held_out)
    if loss.classifies() or not settings.standardize:
        return problem
    level, spread = float(design.summary.mean[-1]), float(design.summary.deviation[-1])
    return replace(problem, level=level, spread=spread if spread > 1e-14 * abs(level) else 1.0)

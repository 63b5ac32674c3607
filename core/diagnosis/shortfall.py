"""How far a run's last coefficients are from the best ones, which its cost can hide."""

from typing import NamedTuple

import numpy as np

from core.fitting.descent import Descent
from core.fitting.fit import Fit

_NEGLIGIBLE = 1e-3  # a term's effect beside the target's spread; below it, digits mean nothing


class Shortfall(NamedTuple):
    """Describes the coefficient that is farthest off, in the user's units."""

    name: str
    value: float
    best: float
    share: float  # of the best value

    @classmethod
    def of(cls, fit: Fit, run: Descent) -> "Shortfall | None":
        """None where other coefficients fit just as well."""
        problem = fit.linear
        is_redundant = len(fit.design.independent) < len(fit.design.informative)
        if is_redundant and problem.penalty.strength and problem.penalty.l1_ratio == 1:
            return None
        scales = problem.standardized.basis.units
        least = _NEGLIGIBLE * problem.target_scale / np.tile(scales, problem.loss.outputs)
        values, best = run.coefficients(), fit.reference.coefficients
        shares = np.abs(values - best) / np.maximum(np.abs(best), least)
        worst = int(shares.argmax())
        return cls(fit.parameter_names[worst], values[worst], best[worst], float(shares[worst]))

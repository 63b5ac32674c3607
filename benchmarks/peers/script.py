"""What an analyst would write with pandas and scikit-learn. Each job imports only what it uses.

As a program, it takes a file and a `Recipe` in JSON.
"""

import json
import sys
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

_TOLERANCE = 1e-6


class Recipe(NamedTuple):
    model: str
    strength: float | str = 0.0  # λ, or "best"
    l1_ratio: float = 0.0
    solver: str = ""
    unused: tuple[str, ...] = ()

    @property
    def solvers(self) -> tuple[str, ...]:
        """Those that could be the fastest."""
        if self.model not in ("logistic", "softmax", "poisson"):
            return ("",)
        if self.l1_ratio:
            return ("liblinear",) if self.model == "logistic" else ("saga",)
        return ("lbfgs",) if self.strength == "best" else ("lbfgs", "newton-cholesky")


def _cross_validated(recipe: Recipe, width: int) -> Any:
    from sklearn import linear_model

    if recipe.model == "ridge":  # leaving one row out at a time is its quickest way
        return linear_model.RidgeCV(np.geomspace(1e-2, 1e5, 40))
    if recipe.model in ("lasso", "elastic-net"):
        count = 100 if width < 200 else 40  # as many λ as the lab tries
        return linear_model.ElasticNetCV(l1_ratio=recipe.l1_ratio, alphas=count)
    return linear_model.LogisticRegressionCV(
        Cs=np.geomspace(1e-4, 10, 40),
        l1_ratios=(recipe.l1_ratio,),
        solver=recipe.solver,
        scoring="neg_log_loss",
        use_legacy_attributes=False,
    )


def _estimator(recipe: Recipe, rows: int, width: int, has_classes: bool) -> Any:
    if recipe.model == "network":
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        return (MLPClassifier if has_classes else MLPRegressor)(random_state=0)
    if isinstance(recipe.strength, str):
        return _cross_validated(recipe, width)
    l1, l2 = recipe.strength * recipe.l1_ratio, 2 * recipe.strength * (1 - recipe.l1_ratio)
    if recipe.model == "poisson" and l1:
        from glum import GeneralizedLinearRegressor

        return GeneralizedLinearRegressor(family="poisson", alpha=l1 + l2, l1_ratio=l1 / (l1 + l2))

    from sklearn import linear_model

    iterative = {"tol": _TOLERANCE, "max_iter": 5000}
    if has_classes:
        return linear_model.LogisticRegression(
            C=1 / (rows * (l1 + l2)) if recipe.strength else np.inf,
            l1_ratio=recipe.l1_ratio,
            solver=recipe.solver,
            intercept_scaling=100,  # liblinear penalizes the intercept
            **iterative,
        )
    if recipe.model == "poisson":
        return linear_model.PoissonRegressor(alpha=l2, solver=recipe.solver, **iterative)
    if recipe.model == "huber":
        return linear_model.HuberRegressor(alpha=rows * l2, **iterative)
    if l1:
        return linear_model.ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), **iterative)
    return linear_model.Ridge(rows * l2) if l2 else linear_model.LinearRegression()


def _decay(x: Any, a: float, k: float, c: float) -> Any:
    return a * np.exp(-k * x) + c


def fit(table: pd.DataFrame, recipe: Recipe) -> Any:
    """A function that gives the predictions, so that they need not be timed."""
    if recipe.model == "curve":
        from scipy.optimize import curve_fit

        best = curve_fit(_decay, table["x"], table["y"], (4.0, 0.5, 0.5))[0]
        return lambda: _decay(table["x"], *best)

    from sklearn.preprocessing import StandardScaler

    features = pd.get_dummies(
        table.drop(columns=["y", *recipe.unused], errors="ignore"), drop_first=True
    )
    scaled = StandardScaler().fit_transform(features)
    has_classes = table["y"].dtype.kind not in "fi"
    with warnings.catch_warnings(action="ignore"):
        estimator = _estimator(recipe, len(table), scaled.shape[1], has_classes).fit(
            scaled, table["y"]
        )
    return lambda: estimator.predict(scaled)


if __name__ == "__main__":
    file, recipe = sys.argv[1], Recipe(*json.loads(sys.argv[2]))
    if file.endswith("xlsx"):
        fit(pd.read_excel(file, engine="calamine"), recipe)
    else:
        fit(pd.read_csv(file, usecols=lambda name: name not in recipe.unused), recipe)

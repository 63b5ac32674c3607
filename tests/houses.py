"""A made-up table with a skewed column and two of categories, and statsmodels' view of it."""

import numpy as np
import pandas as pd


def houses(rows=150, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "area": random.lognormal(4.5, 0.6, rows).round(1),
            "age": random.integers(0, 80, rows),
            "town": random.choice(["Bern", "Chur", "Sion", "Zug"], rows, p=[0.4, 0.2, 0.2, 0.2]),
            "lift": random.choice(["no", "yes"], rows),
        }
    )
    score = 0.8 * np.log(frame.area) - 0.01 * frame.age + 0.4 * (frame.town == "Zug")
    frame["price"] = np.exp(8 + score + random.normal(0, 0.3, rows)).round()
    frame["sold"] = np.where(score + random.logistic(size=rows) > 3.6, "yes", "no")
    frame["grade"] = np.array(["A", "B", "C"])[
        np.digitize(score + random.normal(size=rows), [2.8, 3.7])
    ]
    return frame


FEATURES = ["area", "age", "town", "lift"]
BY_SION = "C(town, Treatment('Sion'))"
# Settings, and the same model as a formula.
MODELS = [
    ({"log": ["price", "area"]}, "np.log(price) ~ np.log(area) + age + town + lift"),
    ({"interactions": [["age", "area"]]}, "price ~ area + age + town + lift + age:area"),
    (
        {"interactions": [["area", "town"]], "log": ["area"], "baselines": {"town": "Sion"}},
        f"price ~ np.log(area) + age + {BY_SION} + lift + np.log(area):{BY_SION}",
    ),
    (
        {"interactions": [["town", "lift"], ["lift", "age"]], "baselines": {"town": "Sion"}},
        f"price ~ area + age + {BY_SION} + lift + {BY_SION}:lift + lift:age",
    ),
    (
        {"degree": 2, "log": ["area", "price"], "interactions": [["area", "age"], ["age", "town"]]},
        "np.log(price) ~ np.log(area) + age + town + lift"
        " + I(np.log(area)**2) + np.log(area):age + I(age**2) + age:town",
    ),
]


def by_size(values):
    """Formulas order their terms by kind, so whole sets of figures are compared."""
    return np.sort(np.ravel(values))

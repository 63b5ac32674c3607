"""Loops as students write them. They share no code with the rules that they are checked against."""

import contextlib
import io
from dataclasses import dataclass

import numpy as np

STYLES = {
    "bare": lambda i, theta, cost: print(theta),
    "list": lambda i, theta, cost: print(theta.tolist()),
    "counted": lambda i, theta, cost: print(f"Iteration {i}: theta = {theta}, cost = {cost}"),
    "epochs": lambda i, theta, cost: print(
        f"Epoch [{i + 1}/1500], Loss: {cost:.4f}, weights: {np.round(theta, 4)}"
    ),
    "named": lambda i, theta, cost: print(
        f"iter {i:4d} | " + ", ".join(f"w{j} = {t:.6f}" for j, t in enumerate(theta))
    ),
    "two decimals": lambda i, theta, cost: print(
        f"step {i}: " + " ".join(f"theta[{j}]={t:.2f}" for j, t in enumerate(theta))
    ),
    "scientific": lambda i, theta, cost: print(
        f"Iteration {i:4}: Cost {cost:0.2e} "
        + ", ".join(f"w_{j}: {t: 0.3e}" for j, t in enumerate(theta))
    ),
    "columns": lambda i, theta, cost: print(
        i, *(f"{t:.6g}" for t in theta), f"{cost:.5f}", sep="\t"
    ),
    "column vector": lambda i, theta, cost: print(f"cost: {cost}\n{theta[:, None]}"),
    "record": lambda i, theta, cost: print(
        f"--- epoch {i} ---",
        *(f"  b{j}: {t}" for j, t in enumerate(theta)),
        f"  J: {cost}",
        sep="\n",
    ),
}
SCALINGS = {
    "raw": lambda x: x,
    "numpy": lambda x: (x - x.mean(axis=0)) / x.std(axis=0),
    "pandas": lambda x: (x - x.mean(axis=0)) / x.std(axis=0, ddof=1),
    "min-max": lambda x: (x - x.min(axis=0)) / np.ptp(x, axis=0),
}


def table(model, rows=47, width=2, seed=0):
    """Features that are neither centred nor uncorrelated, in which every mistake shows."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(rows, width)) + 0.6 * random.normal(size=(rows, 1))
    x = (z * random.uniform(0.5, 3, width) + random.uniform(1, 5, width)).round(2)
    score = z @ (random.uniform(0.5, 2, width) * random.choice([-1, 1], width))
    if model == "logistic":
        return x, (score + 0.7 + random.logistic(size=rows) > 0) * 1.0
    return x, (4 * score + 9 + random.normal(size=rows)).round(2)


@dataclass(frozen=True)
class Student:
    model: str = "linear"
    alpha: float = 0.02
    lam: float = 0.0
    convention: str = "lab"  # or "course"
    has_half: bool = True
    scaling: str = "raw"
    intercept_last: bool = False
    random_start: bool = False
    method: str = "plain"
    batch: int = 0
    shuffles: bool = False
    bug: str = ""
    every: int = 1
    rows: int = 20
    prints_first: bool = False  # before the update
    style: str = "bare"
    closes: bool = False

    def features(self, x):
        columns = [np.ones((len(x), 1)), SCALINGS[self.scaling](x)]
        return np.hstack(columns[::-1] if self.intercept_last else columns)

    def predict(self, a, theta):
        z = a @ theta
        return 1 / (1 + np.exp(-z)) if self.model == "logistic" else z

    def cost(self, a, y, theta):
        h = self.predict(a, theta)
        if self.model == "logistic":
            return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))
        return np.mean((h - y) ** 2) / (1 + self.has_half)

    def loss_gradient(self, a, y, theta, bug):
        m, n = a.shape
        h = a @ theta if bug == "no-sigmoid" else self.predict(a, theta)
        errors = (h >= 0.5) - y if bug == "perceptron" else h - y
        total = a.T @ errors
        if bug == "broadcast":
            total = (a.T @ (h[:, None] - y)).mean(axis=1)
        elif bug == "forgotten-x":
            total[1 - self.intercept_last] = errors.sum()
        elif bug == "frozen-intercept":
            total[-self.intercept_last] = 0
        elif bug == "one-slope-for-all":
            total = np.full(n, total.sum())
        divisors = {"sum-not-mean": 1, "divided-twice": m * m, "divided-by-features": n}
        sign = -1 if bug == "wrong-sign" else 1
        return sign * (2 - self.has_half) * total / divisors.get(bug, m)

    def penalty_gradient(self, theta, m):
        slope = np.sign(theta) if self.model == "lasso" else 2 * theta
        if self.convention == "course":
            slope = slope / (m if self.model == "lasso" else 2 * m)
        if self.bug != "intercept-penalized":
            slope[-self.intercept_last] = 0
        return self.lam * slope / (self.alpha if self.bug == "penalty-without-rate" else 1)

    def updates(self, a, y, theta):
        """θ after each epoch."""
        random, m, alpha, bug = np.random.default_rng(1), len(y), self.alpha, self.bug
        velocity, squares, kept, t = 0 * theta, 0 * theta, None, 0
        while True:
            order = random.permutation(m) if self.shuffles else np.arange(m)
            for first in range(0, m, self.batch or m):
                rows, t = order[first : first + (self.batch or m)], t + 1

                def gradient(at, rows=rows):
                    return self.loss_gradient(a[rows], y[rows], at, bug) + self.penalty_gradient(
                        at, m
                    )

                g = gradient(theta + 0.9 * velocity if self.method == "nesterov" else theta)
                if bug == "not-reset":
                    g = kept = g if kept is None else g + kept
                elif bug == "stale-gradient":
                    g = kept = g if kept is None else kept
                if bug == "one-at-a-time":
                    theta = theta.copy()
                    for j in range(len(theta)):
                        theta[j] -= alpha * gradient(theta)[j]
                elif self.method in ("momentum", "nesterov"):
                    velocity = 0.9 * velocity - alpha * g
                    theta = theta + velocity
                elif self.method == "averaged momentum":
                    velocity = 0.8 * velocity + 0.2 * g
                    theta = theta - alpha * velocity
                elif self.method == "adam":
                    velocity, squares = 0.9 * velocity + 0.1 * g, 0.999 * squares + 0.001 * g**2
                    size = np.sqrt(squares / (1 - 0.999**t)) + 1e-8
                    theta = theta - alpha * velocity / (1 - 0.9**t) / size
                elif self.method == "rmsprop":
                    squares = 0.9 * squares + 0.1 * g**2
                    theta = theta - alpha * g / np.sqrt(squares + 1e-8)
                elif self.method == "adagrad":
                    squares = squares + g**2
                    theta = theta - alpha * g / (np.sqrt(squares) + 1e-7)
                elif self.method == "newton":
                    h = self.predict(a, theta)
                    weights = h * (1 - h) if self.model == "logistic" else 2 - self.has_half
                    theta = theta - np.linalg.pinv((a.T * weights) @ a / m) @ g
                elif self.method == "decay":
                    theta = theta - alpha / (1 + 0.05 * (t - 1)) * g
                else:
                    theta = theta - alpha * g
            yield theta

    def history(self, x, y):
        """The counter, θ and cost of each line that is printed."""
        a = self.features(x)
        theta = np.random.default_rng(2).normal(size=a.shape[1]) * self.random_start + 0.0
        lines, updates = [], self.updates(a, y, theta)
        with np.errstate(all="ignore"):
            for i in range(self.rows * self.every):
                before, theta = theta, next(updates)
                if i % self.every == 0:
                    shown = before if self.prints_first else theta
                    lines.append((i, shown, self.cost(a, y, before)))
        return lines, theta

    def thetas(self, x, y):
        return np.array([theta for _, theta, _ in self.history(x, y)[0]])

    def output(self, x, y):
        lines, last = self.history(x, y)
        with contextlib.redirect_stdout(io.StringIO()) as out, np.errstate(all="ignore"):
            if self.closes:
                print(f"Loaded {len(y)} rows with {x.shape[1]} features. Training...")
            for line in lines:
                STYLES[self.style](*line)
            if self.closes:
                print("Final theta:", last.round(3))
        return out.getvalue()

    @property
    def expected_name(self):
        if self.bug in ("forgotten-x", "frozen-intercept"):
            return "one-parameter"
        if self.bug or self.scaling != "raw":
            return self.bug or "standardized"
        return "correct" if self.has_half or self.method in ADAPTIVE else "no-half"


ADAPTIVE = ("adam", "rmsprop", "adagrad", "newton")
_BUGS = (
    *("sum-not-mean", "divided-twice", "divided-by-features", "wrong-sign", "one-at-a-time"),
    *("one-slope-for-all", "not-reset", "stale-gradient", "broadcast"),
    *("forgotten-x", "frozen-intercept"),
)


def drawn(seed, is_right):
    """A table and a student, with every choice made at random."""
    random = np.random.default_rng([seed, is_right])

    def one(*options):
        return options[random.integers(len(options))]

    model = one("linear", "linear", "linear", "logistic", "logistic", "ridge", "lasso")
    x, y = table(model, one(20, 30, 47, 60, 97, 100, 150), one(1, 1, 2, 3, 5), seed)
    lam = one(0.05, 0.3, 1.0) if model in ("ridge", "lasso") else 0.0
    bugs = [*_BUGS, *(["no-sigmoid", "perceptron"] * 2 if model == "logistic" else [])]
    bugs += ["intercept-penalized", "penalty-without-rate"] * 3 if lam else []
    bug = "" if is_right else one(*bugs)
    method = one(*["plain"] * (5 if is_right else 22), "momentum", "nesterov", "adam")
    if is_right:
        others = "averaged momentum", "rmsprop", "adagrad", "decay", "plain" if lam else "newton"
        method = one(method, method, one(*others))
    if bug in ("one-at-a-time", "penalty-without-rate") or (bug.count("d") > 1 or "sum" in bug):
        method = "plain"  # the others hide a wrong scale, or have no such line
    batch = one(0, 0, 0, 1, 8, 16) if is_right and method == "plain" else 0
    scaling = one("raw", "raw", "raw", "numpy", "numpy", "pandas", "min-max")
    if bug == "one-at-a-time":
        scaling = one("raw", "min-max")  # on centred features it makes little or no difference
    alphas = (0.0001, 0.001, 0.003, 0.01) if scaling == "raw" else (0.01, 0.03, 0.1)
    every = one(1, 1, 1, 5, 10, 50, 100)
    return (
        x,
        y,
        Student(
            model=model,
            alpha=one(0.01, 0.05, 0.1) if method in ADAPTIVE else one(*alphas),
            lam=lam,
            convention=one("lab", "course"),
            has_half=model == "logistic" or one(True, False),
            scaling=scaling,
            intercept_last=one(False, True),
            random_start=one(False, False, False, True),
            method=method,
            batch=batch,
            shuffles=bool(batch) and one(False, True),
            bug=bug,
            every=1 if method == "newton" else min(every, 5) if batch else every,
            rows=one(10, 15, 30, 60) if every < 50 else one(10, 15),
            prints_first=one(False, False, True),
            style=one(*STYLES),
            closes=one(False, True),
        ),
    )

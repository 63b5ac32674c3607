"""The one typed Settings behind widgets, links, lessons and the command."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from typing import Any, get_args

from core.design.dataset import Edit
from core.errors import BadSetting
from core.objective.conventions import CONVENTIONS
from core.objective.models import CURVE_LOSSES, MODELS
from core.objective.network import MAX_LAYERS, MAX_UNITS, STARTS
from core.objective.passes import ACTIVATIONS
from core.settings.checks import Number, OneOf, Several, Whole, flag, named, pair_of_texts, text
from core.settings.declaration import Option, declarations, setting
from core.settings.declaration import Phase as Phase
from core.settings.reading import Corrections, corrections
from core.solvers import ENTRANTS, SOLVERS

UPLOAD = "upload"
MAX_ENTRANTS = 6
PIN_LETTERS = ("A", "B", "C")
TOPICS = (
    *("gradient", "steps", "code", "formula", "likelihood"),  # of This step
    *("degree", "rows", "resamples", "stopping"),  # of Overfitting
)
VIEW_NAMES = (  # each is a module in ui/views
    *("descent", "step", "diagnostics", "penalty", "overfitting", "probability", "convexity"),
    "outliers",
)
SURFACES = ("parabola", "dips", "basins", "saddle", "plateau", "rosenbrock", "himmelblau", "typed")
PERIODIC_SCHEDULES = ("step", "cosine")
SOLVER_SETTINGS = dict.fromkeys(name for kind in SOLVERS.values() for name in kind.settings)
LOSS_SETTINGS = dict.fromkeys(name for model in MODELS.values() for name in model.loss.settings)
# These belong to one solver, and go when another is chosen.
TUNING = tuple(name for name in SOLVER_SETTINGS if name not in ("batch_size", "seed"))
ENTRANT_SETTINGS = ("solver", *TUNING, "batch_size")
NETWORK_SETTINGS = ("hidden", "activation", "init", "early_stopping")
PINNED_SETTINGS = (
    *(*ENTRANT_SETTINGS, "strength", "l1_ratio", "loss", *LOSS_SETTINGS),
    *("start", "random_start", "seed", "steps", "min_change", *NETWORK_SETTINGS),
)
# A pin has the page's value of these, until they change and it is given the earlier one.
SHARED_WITH_PINS = ("standardize", "degree")

# A racer or a pinned run: the settings, among those, in which it differs from the defaults.
Entrant = tuple[tuple[str, Any], ...]

_PLACE = ("start", "learning_rate", "zoom")
_OF_A_CURVE = Number(-1e300, 1e300)  # as a is in a·exp(−k·year); a weight is held to less
_SEED = Whole(0, 2**32)
# Settings that mean something else once the coefficients, or the columns, are others.
BY_COEFFICIENT = (*_PLACE, "pair", "along", "pins")
BY_COLUMN = (*BY_COEFFICIENT, "edits", "probe")
TERM_SETTINGS = ("log", "interactions", "baselines")
# They tell the lab's choices from the user's. A link holds the choices, and not whose they were.
GUESSED = ("target_is_guessed", "solver_is_guessed")
_TABLE = (
    *TERM_SETTINGS,
    *(*BY_COLUMN, "reading", "file", "target", "guess", "features", "categorical", "positive"),
    *("degree", "standardize", "strength", "delta", "steps", "task", "row"),
    *("safeguards", "kept_features", "dropped_features", *GUESSED),
)


def _edit(value: Any) -> Edit:
    row, values = Several(lambda part: part, 2, 2)(value)
    return Edit(Whole(0, 10**9)(row), Several(Number(), most=3)(values))


def _zoom(value: Any) -> tuple[float, ...]:
    left, right, bottom, top = sides = Several(_OF_A_CURVE, 4, 4)(value)
    for low, high in (left, right), (bottom, top):
        if high - low <= 1e-9 * max(abs(low), abs(high), 1e-60):
            raise ValueError("left, right, bottom and top, with room between each pair")
    return sides


def _hidden(value: Any) -> tuple[int, ...]:
    """A lone 0 stands for no layer, as an empty list does."""
    try:
        return () if value in ([0], (0,)) else Several(Whole(1, MAX_UNITS), most=MAX_LAYERS)(value)
    except ValueError:
        layers = f"a list of up to {MAX_LAYERS} layers, each of 1 to {MAX_UNITS} units"
        raise ValueError(f"{layers}, or 0 for none") from None


def _labels_by_column(value: Any) -> tuple[tuple[str, str], ...]:
    """Accepts a mapping, or pairs of which the last for each column holds."""
    pairs = list(value.items()) if isinstance(value, dict) else value
    return tuple(dict(Several(pair_of_texts)(pairs)).items())


def _entrant(value: Any) -> Entrant:
    given = named(value)
    if "solver" not in given or not set(given) <= set(ENTRANT_SETTINGS):
        raise ValueError(f"solvers, each with any of {', '.join(ENTRANT_SETTINGS[1:])}")
    solver = OneOf(ENTRANTS)(given.pop("solver"))
    return (("solver", solver), *sorted((name, checked(name, v)) for name, v in given.items()))


def _pin(value: Any) -> Entrant:
    known = (*PINNED_SETTINGS, *SHARED_WITH_PINS, "letter")
    if not set(given := named(value)) <= set(known):
        raise ValueError(f"runs, each with any of {', '.join(known)}")
    return tuple(
        (name, OneOf(PIN_LETTERS)(own) if name == "letter" else checked(name, own))
        for name, own in sorted(given.items())
    )


@dataclass(frozen=True)
class Settings:
    """None means "chosen from the data". Links leave out defaults, so a default is for ever."""

    sample: str = setting("table", "teaching", text, "Data", outdates=_TABLE)
    size: int = setting("table", 100, Whole(10, 5000), "Rows", outdates=("edits",))
    noise: float = setting("table", 0.3, Number(0, 1), "Noise")
    sample_seed: int = setting("table", 0, _SEED, "Data seed", outdates=("edits",))
    reading: Corrections = setting("table", (), corrections, outdates=("edits",))

    model: str = setting(
        "dataset",
        "linear",
        OneOf(MODELS),
        "Model",
        Option(help="default: linear"),
        (*BY_COLUMN, "strength", "l1_ratio"),
    )
    # Of a curve, or of the typed surface. The default is the surface's, and a curve has none.
    formula: str = setting(
        "dataset",
        "sin(2x) cos(2y) + (x^2 + y^2)/8",
        text,
        "f(x) or f(x, y)",
        Option("TEXT", 'curve: such as "a*exp(-k*t)+c"; names that are not columns are fitted'),
        ("zoom",),
    )
    target: str | None = setting(
        "dataset",
        None,
        text,
        "Target",
        Option("NAME", "the column to predict; default: a guess"),
        (*BY_COLUMN, "positive", "delta", "task", "target_is_guessed"),
    )
    guess: str = setting("dataset", "best", OneOf(("best", "last")))  # of the target
    # The guess at the target goes by names, harmful features are left out, and absurd values and
    # hidden rows are asked about. Every new table gets them; links and lessons without stay as is.
    safeguards: bool = setting("dataset", False, flag, outdates=BY_COLUMN)
    features: tuple[str, ...] | None = setting(
        "dataset",
        None,
        Several(text),
        "Features",
        Option("NAME", "default: the other usable columns", "feature"),
        BY_COLUMN,
    )
    kept_features: tuple[str, ...] = setting(  # that the defaults would leave out
        "dataset",
        (),
        Several(text),
        option=Option("NAME", "add a column to the default features", "keep"),
        outdates=BY_COLUMN,
    )
    dropped_features: tuple[str, ...] = setting(  # that the defaults would keep
        "dataset",
        (),
        Several(text),
        option=Option("NAME", "leave a column out of the default features", "drop"),
        outdates=BY_COLUMN,
    )
    categorical: tuple[str, ...] = setting(
        "dataset",
        (),
        Several(text),
        "Treat as categories",
        Option("NAME", "treat a number column as categories"),
        BY_COLUMN,
    )
    positive: str | None = setting(
        "dataset",
        None,
        text,
        "Positive class",
        Option("LABEL", "default: the larger number, yes/true, or the last"),
        ("zoom",),
    )
    task: str | None = setting(
        "dataset",
        None,
        OneOf(("number", "classes")),
        "Task",
        Option(help="network: what the target holds; default: found from its values"),
        (*BY_COLUMN, "positive"),
    )
    log: tuple[str, ...] = setting(
        "dataset",
        (),
        Several(text),
        "Take the logarithm of",
        Option("NAME", "fit the natural logarithm of a feature or the target"),
        (*BY_COLUMN, "delta"),
    )
    interactions: tuple[tuple[str, str], ...] = setting(
        "dataset",
        (),
        Several(pair_of_texts),
        "Interactions",
        Option(("A", "B"), "add the product of two features", "interaction"),
        BY_COEFFICIENT,
    )
    baselines: tuple[tuple[str, str], ...] = setting(
        "dataset",
        (),
        _labels_by_column,
        "Baselines",
        Option(("COLUMN", "LABEL"), "the label that the others are compared with", "baseline"),
        (*BY_COEFFICIENT, "probe"),
    )
    edits: tuple[Edit, ...] = setting("dataset", (), Several(_edit, most=100))

    holdout: float | None = setting(
        "design",
        None,
        Number(0, 0.8),
        "Held-out share",
        Option(
            "SHARE",
            "keep this share of the rows out of the fit, and score it on them",
        ),
    )
    split_seed: int = setting(
        "design",
        0,
        _SEED,
        "Seed of the split and folds",
        Option("S", "picks the held-out rows and the folds; default: 0"),
    )
    degree: int = setting(
        "design",
        1,
        Whole(1, 15),
        "Polynomial degree",
        Option("D", "add polynomial terms"),
        (*_PLACE, "pair", "along"),
    )
    intercept: bool = setting("design", True, flag, "Intercept", Option(), BY_COEFFICIENT)

    standardize: bool = setting("fit", True, flag, "Standardize features", Option(), _PLACE)
    strength: float | None = setting(
        "fit",
        None,
        Number(0),
        "Regularization",
        Option("L", "the penalty's strength; best or one-se cross-validates it", "lambda"),
    )
    l1_ratio: float | None = setting(
        "fit",
        None,
        Number(0, 1),
        "Mix, L2 to L1",
        Option("R", "default: 0.5 for elastic net, otherwise 0"),
    )
    loss: str = setting(
        "fit", "squared", OneOf(CURVE_LOSSES), "Loss", Option(help="curve; default: squared")
    )
    delta: float | None = setting(
        "fit",
        None,
        Number(1e-60),
        "Wild beyond",
        Option("D", "huber: where the loss turns straight"),
    )
    hidden: tuple[int, ...] | None = setting(
        "fit",
        None,
        _hidden,
        "Units in each hidden layer",
        Option("N,N,...", "network: units in each hidden layer, or 0; default: to suit the table"),
        ("start", "pair", "along", "zoom"),
    )
    activation: str | None = setting(
        "fit",
        None,
        OneOf(ACTIVATIONS),
        "Activation",
        Option(help="network; default: tanh, or relu for more than 16 inputs"),
    )

    solver: str = setting(
        "run",
        "gd",
        OneOf(["exact", *SOLVERS]),
        "Optimizer",
        Option(help="default: exact, and adam for a network"),
        (*TUNING, "solver_is_guessed"),
    )
    learning_rate: float | None = setting(
        "run",
        None,
        Number(1e-150, 1e150),
        "Learning rate",
        Option("A", "default: chosen from the data"),
    )
    schedule: str | None = setting(
        "run",
        None,
        OneOf(("constant", "decay", "step", "cosine", "search")),
        "Rate over time",
        Option(help="a constant rate, one that falls over time, or line search (gd)"),
        ("decay", "period"),
    )
    decay: float | None = setting(
        "run", None, Number(0, 1000), "Decay", Option("D", "the rate at step t is A / (1 + D t)")
    )
    period: int | None = setting(
        "run",
        None,
        Whole(1, 1_000_000),
        "Period",
        Option("N", "steps between halvings (step), or to reach zero (cosine)"),
    )
    beta: float | None = setting("run", None, Number(0, 0.999), "Momentum", Option("B", "momentum"))
    batch_size: int | None = setting(
        "run",
        None,
        Whole(1, 10_000),
        "Batch size",
        Option(
            "B",
            "rows in a step; default: 8 for sgd, and up to 500 for a network",
        ),
    )
    steps: int = setting(
        "run", 10_000, Whole(1, 1_000_000), "Most steps", Option("N", "the budget; default: 10,000")
    )
    min_change: float | None = setting(
        "run",
        None,
        Number(0),
        "Stop when the cost changes by less than",
        Option("C", "stop when the cost changes by less"),
    )
    early_stopping: bool = setting(
        "run",
        True,
        flag,
        "Stop early",
        Option(help="network: take every step, even if the held-out rows gain nothing"),
    )
    init: str = setting(
        "run",
        "scaled",
        OneOf(STARTS),
        "Starting weights",
        Option(help="network: the size of the starting weights; default: scaled"),
        ("start",),
    )
    start: tuple[float, ...] | None = setting(
        "run",
        None,
        Several(_OF_A_CURVE, 1),
        "Starting parameters, intercept first",
        Option("V,V,...", "in the optimizer's coordinates; a curve's are in its own units"),
        ("many_starts",),
    )
    random_start: bool = setting(
        "run", False, flag, "", Option(help="start from a point drawn with --seed"), ("start",)
    )
    seed: int = setting(
        "run", 0, _SEED, "Seed", Option("S", "for batches and the random start; default: 0")
    )

    # With a surface, the cost is that function of x and y, and no table is fitted.
    surface: str | None = setting(
        "run", None, OneOf(SURFACES), "Surface", outdates=(*_PLACE, "gradient_noise")
    )
    reach: float = setting("run", 3.0, Number(1e-6, 1e6), "Size of the map (±)", outdates=_PLACE)
    many_starts: bool = setting("run", False, flag, "Many starts")
    gradient_noise: float | None = setting("run", None, Number(0), "Gradient noise")

    file: str | None = setting("view", None, text)  # the upload that `reading` was made for
    entrants: tuple[Entrant, ...] = setting("view", (), Several(_entrant, most=MAX_ENTRANTS))
    view: str = setting("view", "descent", OneOf(VIEW_NAMES), outdates=("figure",))
    pins: tuple[Entrant, ...] = setting("view", (), Several(_pin, most=len(PIN_LETTERS)))
    topic: str = setting("view", "gradient", OneOf(TOPICS), outdates=("figure",))
    figure: int | None = setting("view", None, Whole(1, 9))  # the one chart that is shown
    along: int | None = setting("view", None, Whole(0, 5000))  # the coefficient that it works out
    row: int = setting("view", 0, Whole(0, 10**9))  # that This step walks through a network
    table_units: bool = setting("view", False, flag, "In the table's units")
    predictions: bool = setting("view", False, flag, "Predictions")  # in place of the weights
    by_passes: bool = setting("view", False, flag, "Count passes", outdates=("figure",))
    by_scaling: bool = setting("view", False, flag, "Compare scaling")  # in place of logarithms
    pair: tuple[int, ...] | None = setting(
        "view", None, Several(Whole(0, 5000), 2, 2), outdates=("zoom",)
    )
    best_plane: bool = setting("view", False, flag, outdates=("zoom",))
    zoom: tuple[float, ...] | None = setting("view", None, _zoom)  # of the contours
    equal_axes: bool = setting("view", False, flag, "Equal axes")
    log_gap: bool = setting("view", False, flag, "Gap to the least cost")
    threshold: float = setting("view", 0.5, Number(0.01, 0.99), "Threshold")
    probe: tuple[float, ...] | None = setting("view", None, Several(Number(), 1))
    convention: str = setting("view", "lambda", OneOf(CONVENTIONS), "Convention")
    present: bool = setting("view", False, flag)
    target_is_guessed: bool = setting("view", False, flag)
    solver_is_guessed: bool = setting("view", False, flag)

    def key(self, last: Phase) -> tuple[Any, ...]:
        """The values that `last` depends on, for caching."""
        values: tuple[Any, ...] = _VALUES_UP_TO[last](self)
        # Hidden layers are a later phase's, but bring held-out rows with them.
        return (*values, self.has_hidden_layers) if last == "design" else values

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with some values from outside, each of which is checked first."""
        accepted = {}
        for name, value in changes.items():
            try:
                accepted[name] = checked(name, value)
            except ValueError as expected:
                raise BadSetting(name, str(expected)) from None
        return replace(self, **accepted)

    @property
    def has_own_table(self) -> bool:
        return self.sample == UPLOAD or self.sample.startswith("class:")

    @property
    def has_hidden_layers(self) -> bool:
        return MODELS[self.model].is_network and self.hidden != ()

    @property
    def screens_features(self) -> bool:
        """The samples are known. A stored link without safeguards is still told what is found."""
        return self.safeguards or self.has_own_table

    @property
    def is_tuned_by_hand(self) -> bool:
        return any(getattr(self, name) is not None for name in TUNING)

    @property
    def view_fault(self) -> str | None:
        model = MODELS[self.model]
        suits = {
            **dict.fromkeys(("probability", "convexity"), model.task == "two classes"),
            "penalty": model.penalty != "never",
            "outliers": model.name == "huber",
        }
        if model.is_curve or model.is_network:
            suits = {self.view: self.view in ("descent", "step")}
        fault = f"'view' is '{self.view}', which {model.title} does not have."
        return None if suits.get(self.view, True) else fault

    def choosing(self, target: str, features: Iterable[str]) -> dict[str, Any]:
        """The changes that choose other features for the target that is already in use."""
        return {"target": target, "features": tuple(features), "positive": self.positive}

    def leaving_out(self, name: str, target: str, features: Iterable[str]) -> dict[str, Any]:
        """The changes that drop one feature. Default ones stay defaults, and follow the target."""
        if self.safeguards and self.features is None:
            return {"dropped_features": (*self.dropped_features, name)}
        return self.choosing(target, (other for other in features if other != name))

    def bringing_back(self, name: str) -> dict[str, Any]:
        """The changes that add a column to the default features."""
        dropped = tuple(other for other in self.dropped_features if other != name)
        return {"kept_features": (*self.kept_features, name), "dropped_features": dropped}

    @property
    def named_columns(self) -> dict[str, tuple[str, ...]]:
        """The columns that each setting names."""
        return {
            "target": () if self.target is None else (self.target,),
            "features": self.features or (),
            "kept_features": self.kept_features,
            "dropped_features": self.dropped_features,
            "categorical": self.categorical,
            "log": self.log,
            "interactions": tuple(name for pair in self.interactions for name in pair),
            "baselines": tuple(name for name, _ in self.baselines),
        }

    def from_format_1(self) -> "Settings":
        """Links and lessons of format 1 that name no target mean the last column that suits."""
        is_guessed = self.has_own_table and self.model == "logistic" and self.target is None
        return replace(self, guess="last") if is_guessed else self

    @property
    def lettered_pins(self) -> dict[str, dict[str, Any]]:
        """Oldest first. One that names no letter of its own gets the first that is free."""
        pins = [dict(pin) for pin in self.pins]
        wanted = [pin.pop("letter", None) for pin in pins]
        free = [letter for letter in PIN_LETTERS if letter not in wanted]
        lettered: dict[str, dict[str, Any]] = {}
        for letter, pin in zip(wanted, pins, strict=True):
            lettered[free.pop(0) if letter is None or letter in lettered else letter] = pin
        return lettered

    def of_entrant(self, entrant: Entrant, own: Iterable[str] = ENTRANT_SETTINGS) -> "Settings":
        defaults = {name: FIELDS[name].default for name in own}
        changes: dict[str, Any] = defaults | dict(entrant)
        return replace(self, **changes)


FIELDS = {item.name: item for item in fields(Settings)}
DECLARED = declarations(Settings)
_PHASES = get_args(Phase)
_VALUES_UP_TO = {
    last: attrgetter(*(name for name, own in DECLARED.items() if own.phase in _PHASES[: index + 1]))
    for index, last in enumerate(_PHASES)
}


def checked(name: str, value: Any) -> Any:
    if name not in FIELDS:
        raise ValueError("a known setting")
    if value is None and FIELDS[name].default is None:
        return None
    return DECLARED[name].check(value)

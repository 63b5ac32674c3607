"""The options of a fit, checked once for the command and for Python."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from core.errors import InputError
from core.fitting.selection import RULES
from core.objective.models import MODELS
from core.settings import FIELDS, Settings, checked
from core.settings.effects import OF_TERMS, is_too_large, is_unused_by, models_that_take
from core.settings.fields import LOSS_SETTINGS, NETWORK_SETTINGS, PERIODIC_SCHEDULES
from core.settings.reading import READING, ReadOptions
from core.settings.spelling import OPTIONS, USUAL, Spelling


@dataclass(frozen=True)
class Request:
    settings: Settings
    rule: str | None  # by which cross-validation is to choose λ
    given: frozenset[str]  # the names of the options
    spelling: Spelling  # how messages should write an option

    @classmethod
    def of(
        cls, options: Mapping[str, Any], spelling: Spelling, usual: Settings = USUAL
    ) -> "Request":
        """`options` are settings and corrections to the reading, by their keys."""
        values = {"schedule": "decay"} if options.get("decay") is not None else {}
        if options.get("model") == "curve" and options.get("delta") is not None:
            values["loss"] = "huber"
        values |= options
        is_a_rule = isinstance(values.get("strength"), str) and values["strength"] in RULES
        rule = values.pop("strength") if is_a_rule else None
        accepted = {name: _checked(name, value, spelling) for name, value in values.items()}
        reading = dict(accepted.pop("reading", ()))
        reading |= {name: accepted.pop(name) for name in READING if name in accepted}
        settings = replace(usual, **accepted, reading=tuple(sorted(reading.items())))
        if settings.has_hidden_layers and "solver" not in options:
            settings = replace(settings, solver="adam")
        request = cls(settings, rule, frozenset(options), spelling)
        if fault := request._fault():
            raise InputError(fault)
        return request

    def _fault(self) -> str | None:
        """Options that contradict each other."""
        settings, model = self.settings, MODELS[self.settings.model]
        name, of = self.spelling.name, self.spelling.of
        if (settings.strength or self.rule) and model.penalty == "never":
            return f"{name('strength')} needs a penalized model, such as {of({'model': 'ridge'})}."
        if fault := self._fault_of_a_curve() or self._fault_of_a_network():
            return fault
        for setting in ("l1_ratio", *LOSS_SETTINGS):
            is_as_usual = getattr(settings, setting) in (None, getattr(model, setting, None))
            if not is_as_usual and model.name not in (models := models_that_take(setting)):
                return f"{name(setting)} needs {name('model')} {' or '.join(models)}."
        for setting in ("kept_features", "dropped_features"):
            if getattr(settings, setting) and settings.features is not None:
                return f"{name(setting)} alters the default features; leave out {name('features')}."
        if is_too_large(settings):
            return f"{name('start')} must be numbers from -1e+60 to 1e+60."
        if settings.period and settings.schedule not in PERIODIC_SCHEDULES:
            return f"{name('period')} needs {name('schedule')} step or cosine."
        if settings.schedule == "search" and settings.solver != "gd":
            return f"{of({'schedule': 'search'})} needs {of({'solver': 'gd'})}."
        return settings.view_fault

    def _fault_of_a_curve(self) -> str | None:
        settings, name, of = self.settings, self.spelling.name, self.spelling.of
        if not MODELS[settings.model].is_curve:
            given = [setting for setting in ("formula", "loss") if setting in self.given]
            return f"{name(given[0])} needs {of({'model': 'curve'})}." if given else None
        if "formula" not in self.given:
            return (
                f"{of({'model': 'curve'})} needs a formula, as in {of({'formula': 'a*exp(-k*x)'})}."
            )
        if settings.delta and settings.loss != "huber":
            return f"{name('delta')} needs {of({'loss': 'huber'})}."
        for setting in OF_TERMS:
            if getattr(settings, setting) != getattr(Settings, setting):
                return f"{name(setting)} is not for a curve, whose formula says what is fitted."
        return None

    def _fault_of_a_network(self) -> str | None:
        settings, name, of = self.settings, self.spelling.name, self.spelling.of
        if not MODELS[settings.model].is_network:
            given = [setting for setting in (*NETWORK_SETTINGS, "task") if setting in self.given]
            return f"{name(given[0])} needs {of({'model': 'network'})}." if given else None
        if not settings.intercept:
            return "Every unit of a network has a bias, so the intercept cannot be left out."
        if not settings.has_hidden_layers:
            return None
        if settings.solver == "exact":
            return f"A network has no exact solution. Leave out {name('solver')}, and Adam is used."
        if self.rule:
            return f"A network is not cross-validated, so {name('strength')} must be a number."
        if settings.convention != "lambda":
            return f"A network takes {name('strength')} as λ alone; leave out {name('convention')}."
        return None

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(**dict(self.settings.reading))

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that are fitted, if they are all named. A formula may name more."""
        target, features = self.settings.target, self.settings.features
        if target is None or features is None or MODELS[self.settings.model].is_curve:
            return ()
        return (target, *features)

    def about_idle_options(self) -> list[str]:
        """Without this note, a learning rate that was never used could be blamed for the result."""
        solver = self.settings.solver
        idle = [name for name in FIELDS if name in self.given and is_unused_by(self.settings, name)]
        if self.settings.hidden == () and (unused := self.given & {*NETWORK_SETTINGS} - {"hidden"}):
            names = ", ".join(map(self.spelling.name, sorted(unused)))
            return [f"No effect without a hidden layer: {names}."]
        if not idle:
            return []
        names = ", ".join(map(self.spelling.name, idle))
        note = f"No effect with {self.spelling.of({'solver': solver})}: {names}."
        if "seed" in idle and (self.settings.holdout or self.rule):
            note += f" The rows are split by {self.spelling.name('split_seed')}."
        return [note]


def _checked(name: str, value: Any, spelling: Spelling) -> Any:
    try:
        return checked(name, value) if name in FIELDS else OPTIONS[name].check(value)
    except ValueError as expected:
        rules = f", or {' or '.join(RULES)}" if name == "strength" else ""
        raise InputError(f"{spelling.name(name)} must be {expected}{rules}.") from None

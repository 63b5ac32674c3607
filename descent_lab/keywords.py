"""The keywords of `fit` and `watch`, from the types that Python's users have at hand."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

from core.errors import InputError
from core.settings import DECLARED, Settings
from core.settings.checks import Check, Number, Several, text
from core.settings.fields import GUESSED
from core.settings.reading import READING
from core.settings.spelling import AS_DICTS, FLAGS, KEYWORDS, OPTIONS
from core.wording import listing
from data.reading.frame import label_of
from descent_lab.request import Request

_OF_THE_PAGES = ("present", *GUESSED, "surface", "reach", "many_starts", "gradient_noise")
_OF_A_TABLE = ("target", "guess", "safeguards", "kept_features", "dropped_features", "edits")
OF_WATCH = [
    name
    for name, declared in DECLARED.items()
    if declared.phase != "table" and name not in (*_OF_THE_PAGES, *_OF_A_TABLE, "file")
]
OF_FIT = [*_OF_A_TABLE, *OF_WATCH, "reading", *READING]
_A_LIST = Several(Number())
_OF_CODES = ("missing", "real")
_IN_OTHER_LIBRARIES = {
    "alpha": "strength",
    "C": "strength",
    "fit_intercept": "intercept",
    "hidden_layer_sizes": "hidden",
    "lr": "learning_rate",
    "max_iter": "steps",
    "random_state": "split_seed",
    "test_size": "holdout",
}


def _plain(value: Any, check: Check[Any]) -> Any:
    """Takes numpy's and pandas' values, one item for a list of them, and a number for a name."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(check, Several):
        items = value if isinstance(value, list | tuple | range) else [value]
        return [_plain(item, check.check) for item in items]
    return label_of(value) if check is text and isinstance(value, int | float) else value


def _unknown(name: str, known: Sequence[str]) -> InputError:
    by_flag = {FLAGS.name(own).lstrip("-").replace("-", "_"): own for own in known}
    meant = _IN_OTHER_LIBRARIES | by_flag | dict(zip(known, known, strict=True))
    if alike := difflib.get_close_matches(name, meant, 1, 0.8):
        return InputError(f"There is no option '{name}'. Did you mean '{meant[alike[0]]}'?")
    main = [own for own in known if OPTIONS[own].option and OPTIONS[own].phase != "run"]
    listed = listing([*main, "solver"], 99)
    return InputError(f"There is no option '{name}'. The main ones are {listed}.")


def _by_column(name: str, given: Mapping[Any, Any]) -> Any:
    """Some options may be given as a dict from columns to values."""
    if name in _OF_CODES:
        codes = {column: _plain(own, OPTIONS[name].check) for column, own in given.items()}
        return [f"{column}={code}" for column in codes for code in codes[column]]
    if name == "start":
        raise InputError(
            "'start' is a list in the terms' order. For a curve, that is alphabetical."
        )
    if name in AS_DICTS:
        return [(label_of(column), label_of(own)) for column, own in given.items()]
    return given


def request_of(options: Mapping[str, Any], known: Sequence[str], usual: Settings) -> Request:
    """None leaves an option at its default."""
    plain = {}
    for name, value in options.items():
        if name not in known:
            raise _unknown(name, known)
        if isinstance(value, Mapping):
            value = _by_column(name, value)
        if value is not None:
            plain[name] = _plain(value, _A_LIST if name == "hidden" else OPTIONS[name].check)
    return Request.of(plain, KEYWORDS, usual)

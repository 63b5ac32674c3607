"""Find columns that are copies of the target, which would make any fit look perfect."""

from collections.abc import Sequence

import numpy as np

from core.numerics.arrays import Mask, Matrix, Vector
from data.preparing import naming
from data.preparing.exactness import FEWEST_ROWS, Rounded, is_linear, paired, sample_rows
from data.table import Column

_ROWS = 2000  # A sample of this size is enough to spot a copy.
_TOLERANCE = 0.01
_MANY_VALUES = 20
_MOST_TYPOS = 4


def copies_of(target: Column, columns: Sequence[Column]) -> list[Column]:
    copies = set()
    for some, lines, y in paired(columns, target, sample_rows(target, _ROWS)):
        if len(y) < FEWEST_ROWS or y[0] == y[-1]:
            continue
        has_labels = np.array(["text" in (column.kind, target.kind) for column in some])
        is_likely = np.zeros(len(some), bool)
        if has_labels.any():
            is_likely |= has_labels & _change_together(lines, y)
        if not has_labels.all():
            is_likely |= ~has_labels & _are_monotonic(lines, y)
        for place in np.flatnonzero(is_likely).tolist():
            column, x = some[place], lines[place]
            if has_labels[place]:
                is_copy = _has_as_many_groups(x, y)
            else:
                is_copy = not _is_a_cause(column, target) and _is_rescaled(x, y)
            if is_copy:
                copies.add(column)
    return [column for column in columns if column in copies]


def _change_together(lines: Matrix, y: Vector) -> Mask:
    return np.asarray(((lines[:, 1:] == lines[:, :-1]) == (y[1:] == y[:-1])).all(axis=1))


def _has_as_many_groups(x: Vector, y: Vector) -> bool:
    """If so, and they change together, only the labels differ. A few rows could do so by chance."""
    groups = len(np.unique(y))
    return len(np.unique(x)) == groups and len(y) >= FEWEST_ROWS * groups


def _is_rescaled(x: Vector, y: Vector) -> bool:
    x_plain, y_plain = Rounded.of(x), Rounded.of(y)
    pairs = [(x_plain, log) for log in _logs(y_plain)] + [(log, y_plain) for log in _logs(x_plain)]
    plain_pairs = [(x_plain, y_plain)]
    # Allow for typos only among many values, since any two rare flags nearly always agree.
    if len(np.unique(y)) > _MANY_VALUES:
        pairs += [_without_typos(*pair) for pair in pairs]
        plain_pairs.append(_without_typos(x_plain, y_plain))
    pairs += [(x, y) for x, y in plain_pairs if _is_a_change_of_units(x.values, y.values)]
    return any(is_linear(result, [source]) for source, result in pairs)


def _are_monotonic(lines: Matrix, y: Vector) -> Mask:
    """A copy is monotonic in the target, apart from typos. This rules out most columns quickly."""
    rises = 1 + np.flatnonzero(y[1:] > y[:-1])
    if len(rises) < _MANY_VALUES:  # With so few values, use the correlation instead.
        dx, dy = lines - lines[:, :1], y - y.mean()
        dx -= dx.mean(axis=1, keepdims=True)
        return np.asarray(abs(dx @ dy) > 0.3 * np.linalg.norm(dx, axis=1) * np.sqrt(dy @ dy))
    some = lines[:, rises[:: len(rises) // 100 + 1]]
    ups, downs = (some[:, 1:] > some[:, :-1]).sum(axis=1), (some[:, 1:] < some[:, :-1]).sum(axis=1)
    return np.asarray((ups > _MOST_TYPOS) != (downs > _MOST_TYPOS))


def _is_a_cause(column: Column, target: Column) -> bool:
    """A clock, or a setting raised in even steps, is a cause however exactly it fits the target."""
    if naming.names_an_input(column):
        return True
    if _has_even_steps(target):
        return False
    # A period T that grows with the length of a pendulum only looks like a clock.
    return _has_even_steps(column) or (_is_a_clock(column) and not _is_a_clock(target))


def _has_even_steps(column: Column) -> bool:
    steps = np.diff(column.values[:50])
    return bool(steps[0] and np.abs(steps - steps[0]).max() <= 1e-5 * abs(steps[0]))


def _is_a_clock(column: Column) -> bool:
    rises = np.diff(column.values[:50]) >= 0
    return bool(naming.TIME.match(column.name) and rises.mean() > 0.7)  # A clock may restart.


def _is_a_change_of_units(x: Vector, y: Vector) -> bool:
    """Whether y is x scaled, shifted or in Fahrenheit. In a law like y = 1 + 2x, x is no copy."""
    if not x.std():
        return False
    slope = y.std() / x.std()
    is_factor = abs(abs(y.mean()) - slope * abs(x.mean())) < _TOLERANCE * np.abs(y).max()
    is_shift = any(abs(slope / usual - 1) <= _TOLERANCE for usual in (1, 1.8, 1 / 1.8))
    is_standardized = abs(x.mean()) <= 0.05 and abs(x.std() - 1) <= 0.05
    is_normalized = x.min() == 0 and x.max() == 1
    return bool(is_factor or is_shift or is_standardized or is_normalized)


def _logs(plain: Rounded) -> list[Rounded]:
    return [plain.logged(shift) for shift in (0, 1) if plain.values.min() + shift > 0]


def _without_typos(x: Rounded, y: Rounded) -> tuple[Rounded, Rounded]:
    """Drop the 1% of rows, and at least one, that lie farthest from the line through x and y."""
    half = len(y.values) // 2  # The rows are sorted by y.
    rises, runs = (v.values[-half:] - v.values[:half] for v in (y, x))
    if not runs.any():
        return x, y
    # Medians are used because a typo cannot move them.
    errors = y.values - np.median(rises[runs != 0] / runs[runs != 0]) * x.values
    kept = np.argsort(np.abs(errors - np.median(errors)))[: -max(len(errors) // 100, 1)]
    return x.at(kept), y.at(kept)

"""Sort the lines of a skeleton into kinds, by their labels. Each kind makes a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from core.numerics.arrays import Indices
from data.printouts.numbers import HOLE

Role = Literal["theta", "counter", "other", "unknown"]

_WORD = re.compile(r"[^\W\d][\w^']*+(?:\.T\b)?|[∇∂‖]")
_PROGRESS_BAR = re.compile(rf"{HOLE}%\|.{{0,200}}?(?:it/s|s/it)")  # as tqdm draws it
_LONGEST_LABEL = 60
_LINES_ABOVE_A_HEADING = 20
_MOST_IN_A_LINE = 10_000  # numbers; no θ has so many
_MOST_KINDS = 2000  # of line; a loop prints a few, so the rarest of so many are stray
# Each is tried on the last two words before a number, and the first that matches decides.
_ROLES: tuple[tuple[Role, str], ...] = (
    ("counter", r"(?:^| )(?:iter\w*|itr?|epochs?|ep|steps?|round|sweep|pass|update|[itk])$"),
    ("other", r"\bgrad(?!ient descent)|norm\b|[∇∂‖]|\bdj|\bd_?(?:[wbm]|theta)_?\d*$"),
    ("other", r"(?:costs?|loss(?:es)?|\bj|\bsse|\brss|likelihood|\bn?ll|objective)(?: theta| θ)?$"),
    ("theta", r"(?:theta|θ|beta|β|weight|coef|param|slope|intercept|bias)[\w.]*$"),
    ("theta", r"(?:^| )(?:[wbmca]|th)_?\d*(?:\.t)?$"),
    (
        "other",
        r"(?:^| |_)(?:cost|loss|err|error|r?mse|mae|r\^?[2²]|acc|accuracy|deviance|lr|learning.rate"
        r"|lambda|λ|time|elapsed|delta|δ|change|velocity|nonzero|nnz|of)$",
    ),
)


class Field(NamedTuple):
    """The place of one number in a line."""

    label: str
    role: Role
    depth: int  # in brackets


class Table(NamedTuple):
    fields: tuple[Field, ...]
    places: Indices  # of its numbers among all, with a row for each line


def _role(label: str) -> Role:
    return next((role for role, pattern in _ROLES if re.search(pattern, label)), "unknown")


def _fields(line: str) -> list[Field]:
    """A vector's label holds for all its numbers, and a counter's or a cost's for one."""
    fields = [Field("", "unknown", 0)]
    for before in line.split(HOLE)[:-1]:
        last = fields[-1]
        depth = max(last.depth + sum(map(before.count, "[({")) - sum(map(before.count, "])}")), 0)
        if label := " ".join(_WORD.findall(before[-_LONGEST_LABEL:])[-2:]).lower():
            is_a_length = re.search(r"\w\|++ ?[=:]", before[-_LONGEST_LABEL:])  # as in |w| = 3
            fields.append(Field(label, "other" if is_a_length else _role(label), depth))
        elif before.strip() == "/":  # the total in 1/1500
            fields.append(Field("", "other", depth))
        elif last.role != "counter" and (depth if last.depth else last.role == "theta"):
            fields.append(last._replace(depth=depth))
        else:
            fields.append(Field("", "unknown", depth))
    if bar := _PROGRESS_BAR.search(line):
        first, size = 1 + line.count(HOLE, 0, bar.start()), bar[0].count(HOLE)
        fields[first : first + size] = [Field("", "other", 0)] * size
    return fields[1:]


def _under(labels: list[str], fields: list[Field]) -> list[Field]:
    """Bare columns take their labels from a heading, which pandas' index is missing from."""
    labels = ["", *labels] if len(labels) == len(fields) - 1 else labels
    if len(labels) != len(fields) or any(field.label or field.depth for field in fields):
        return fields
    return [Field(label, _role(label), 0) for label in labels] if len(fields) > 2 else fields


def _unwrapped(skeleton: str) -> list[str]:
    """numpy indents the lines that continue an array."""
    lines: list[list[str]] = []
    depth = 0
    for line in skeleton.splitlines():
        if depth > 0 and line[:1] in (" ", "\t", "]", ""):
            lines[-1].append(line)
        else:
            lines.append([line])
            depth = 0
        depth += line.count("[") - line.count("]")
    return ["".join(parts) for parts in lines]


def _items(history: str) -> list[str]:
    """The bracketed items of the list that begins the text, up to any that were left out."""
    items, depth, start = [], 0, 0
    for mark in re.finditer(r"[\[\](){}]|\.\.\.", history):
        if mark[0] in "[({":
            depth += 1
            start = mark.start() if depth == 2 else start
        elif mark[0] == "..." or (depth := depth - 1) < 1:
            break
        elif depth == 1:
            items.append(history[start : mark.end()])
    return items


def _placed_lines(skeleton: str) -> Iterator[tuple[str, int]]:
    """Each line with the place of its first number. A whole history gives a line for each step."""
    lines = _unwrapped(skeleton)
    sizes = [line.count(HOLE) for line in lines]
    firsts = list(accumulate(sizes, initial=0))
    longest = sizes.index(max(sizes))
    if 2 * sizes[longest] > firsts[-1] + 1:
        label, bracket, history = lines[longest].partition("[")
        if items := _items(bracket + history):
            first = firsts[longest] + label.count(HOLE)
            lines, firsts = items, list(accumulate((i.count(HOLE) for i in items), initial=first))
    return zip(lines, firsts, strict=False)


def tables_of(skeleton: str, trusts_brackets: bool = False) -> list[Table]:
    """Costs and the like are taken out, so lines that have one now and then are still one kind.
    With `trusts_brackets`, what is in brackets is kept whatever its label."""
    by_line, heading = defaultdict(list), ""
    for line, first in _placed_lines(skeleton):
        if HOLE in line:
            by_line[line].append(first)
        elif line.strip() in ("...", "…") and any(len(firsts) > 1 for firsts in by_line.values()):
            break  # nothing says how many rows were left out
        elif len(by_line) < _LINES_ABOVE_A_HEADING and line.strip(" -=+|_*"):
            heading = line if not any(len(firsts) > 1 for firsts in by_line.values()) else heading
    labels, by_kind = re.findall(r"[^\s,;|]++", heading.lower()), defaultdict(list)
    for line in sorted(by_line, key=lambda line: -len(by_line[line]))[:_MOST_KINDS]:
        if line.count(HOLE) > _MOST_IN_A_LINE:
            continue
        fields = _under(labels, _fields(line))
        if trusts_brackets:
            fields = [one._replace(role="unknown") if one.depth else one for one in fields]
        places = np.add.outer(by_line[line], np.arange(len(fields)))
        kept = [place for place, field in enumerate(fields) if field.role != "other"]
        if kept:
            by_kind[tuple(fields[place] for place in kept)].append(places[:, kept])
    merged = ((kind, np.concatenate(parts)) for kind, parts in by_kind.items())
    tables = [Table(kind, places[places[:, 0].argsort()]) for kind, places in merged]
    return sorted(tables, key=lambda table: table.places[0, 0])

"""Numbers as people write them: decimal commas, thousands marks, and text around the digits."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.numerics.arrays import Indices, Mask, Vector
from core.settings.reading import DecimalMark
from core.wording import quote
from data import arrow
from data.arrow import Strings
from data.reading import units
from data.reading.grid import STORED, as_written
from data.reading.reading import Context, Reading, kind_question
from data.reading.units import AFTER, CURRENCY, DIGITS_IN_A_UNIT
from data.table import NO_UNIT, Ambiguous, Answer

_EXPONENT = r"(?:[eE][-+]?[0-9]+|[dD][-+][0-9]+)?"


def _written_with(decimal: str, other: str) -> str:
    grouped = "|".join(rf"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+" for mark in (other, " ", "'"))
    indian = rf"[1-9][0-9]?(?:{other}[0-9]{{2}})+{other}[0-9]{{3}}"
    whole = f"(?:[0-9]+|{grouped}|{indian})"
    return rf"(?:{whole}(?:{decimal}[0-9]*)?|{decimal}[0-9]+){_EXPONENT}"


_WITH: dict[DecimalMark, str] = {".": _written_with(r"\.", ","), ",": _written_with(",", r"\.")}
_EITHER_WAY = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_DIGITS = rf"[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?{_EXPONENT}"
_SIGNS = rf"[-+−–(]? ?(?:{CURRENCY} ?)?[-+−–(]?"
NUMBER = rf"{_SIGNS}(?:{_WITH['.']}|{_WITH[',']})\)?(?: ?(?:{CURRENCY}|%))?[-)]?"
MEASURE = rf"(?:{_SIGNS}|[%<>~≤≥] ?)(?:{_WITH['.']}|{_WITH[',']}){AFTER}"
_AFFIXED = rf"^(?P<before>[^0-9]*\pL\.|[^0-9]*?)(?P<digits>{_DIGITS})(?P<after>{AFTER})$"
_RESPELLINGS = (
    ("[−–‐‑]", "-"),
    ("’", "'"),
    ("^'|[.,]-+( |$)", r"\1"),  # a spreadsheet's mark for text; 12,- for a round price
    (rf"^({CURRENCY}) *-+$|^-+ *({CURRENCY})$", r"\1\2 0"),  # the accounting format's zero
    (r"(\.[0-9]*)[dD]([-+]?[0-9]+)$", r"\1e\2"),  # Fortran's exponent
)


def read_plain(cells: Strings, context: Context) -> Reading | None:
    """A fast path for `read`, used when every cell is empty or a bare number."""
    mark: DecimalMark = "," if arrow.holds(cells[:500], b",") else "."
    try:
        *_, values = (_floats(some, mark) for some in arrow.beginnings(cells))
    except pa.ArrowInvalid:
        return None
    # Arrow also reads inf, and any spelling of NaN.
    if np.count_nonzero(np.isfinite(values)) < np.count_nonzero(arrow.filled(cells)):
        return None
    if mark == "," and arrow.holds(cells, b"."):
        return None
    # A mark could separate thousands only in a number like 1.234. Any other is a decimal mark.
    decisive = rf"[-+]?(?:0[0-9]*|[0-9]{{4,}})?[{mark}].*|.*[{mark}](?:.{{0,2}}|.{{4,}}|.*[eE].*)"
    reading = Reading(values)
    if context.separator is None:  # In a workbook, only numbers typed as text are in doubt.
        cells = cells.filter(pc.invert(pc.ends_with(cells, STORED)))
    if arrow.holds(cells, mark.encode()):
        # The first cell mostly settles it, and Arrow compiles a pattern anew at each call.
        is_shown = re.fullmatch(decisive, cells[0].as_py()) or arrow.first_match(cells, decisive)
        shown = mark if is_shown else None
        reading = _choose_mark(reading, shown, cells, "", context)
    return reading if reading.found.get("decimal", mark) == mark and not reading.doubt else None


def read(texts: Strings, counts: Indices, context: Context) -> Reading:
    """`counts` says how often each text occurs."""
    written, (shapes, shape_of) = texts, _fewest_shapes(texts)
    if arrow.first_match(shapes, r".*(?:[−–‐‑’'dD]|-$|[.,]-).*|-+ ?\D+"):
        for pattern, replacement in _RESPELLINGS:
            texts = arrow.replace(texts, pattern, replacement)
        shapes, shape_of = _fewest_shapes(texts)
    parts = arrow.parts(shapes, _AFFIXED)
    digits, affixes, affix_of = _cut(texts, parts, shape_of)
    stored = arrow.to_numpy(pc.ends_with(parts["digits"], STORED))[shape_of]
    fits = {mark: arrow.matches(parts["digits"], own)[shape_of] for mark, own in _WITH.items()}
    is_decisive = (fits["."] != fits[","]) & ~stored
    votes = {mark: counts[fit & is_decisive].sum() for mark, fit in fits.items()}
    shown = max(votes, key=lambda mark: votes[mark]) if any(votes.values()) else None
    usual = affixes[int(np.bincount(affix_of, counts).argmax())].as_py()
    reading = _choose_mark(Reading(np.zeros(0)), shown, digits, usual, context)

    mark = reading.found.get("decimal", ".")
    sizes = np.full(len(texts), np.nan)
    sizes[stored] = _floats(digits.filter(stored), ".")
    sizes[fits[mark] & ~stored] = _floats(_ungrouped(digits, fits[mark] & ~stored, mark), mark)
    sizes[np.isinf(sizes)] = np.nan
    is_amount = bool(shown and not re.match(r"\w\n", usual)) or context.kind is not None
    # A lone 5K is 5,000 where the fitted column had 900 and 1.2M.
    known = [replace(f, count=0, fitted=f.count) for f in (context.known or NO_UNIT).affixes]
    found = [*_parse_affixes(affixes, affix_of, counts, sizes), *known]
    unit, factors, is_unsure = units.find_unit(found, context.name.casefold(), is_amount)

    values, doubt, note = sizes * factors[affix_of] + 0.0, reading.doubt, None
    if unit.shown:
        note = f"Column {quote(context.name)} is read without its {quote(unit.shown)}."
    # If points otherwise only separate thousands, a 0.41 suggests that decimal points were lost.
    is_decimal = is_decisive & ~fits[mark]
    is_unshown = shown and not (context.options.decimal or arrow.holds(digits, mark.encode()))
    if is_unshown and is_decimal.any() and not context.kind:
        pair = (str(written[int(m.argmax())]) for m in (np.nan_to_num(sizes), is_decimal))
        finding = f"has {' beside '.join(pair)}, so some numbers may have lost their decimal mark"
        doubt = kind_question(context.name, finding, "Read the marks as thousands marks")
    if is_unsure and not context.kind:
        bare = arrow.matches(affixes, r"[^\w%]*")[affix_of] & (sizes > 0)
        examples = (as_written(str(written[int(m.argmax())])) for m in (bare, ~bare & (sizes > 0)))
        doubt = Ambiguous(
            f"In column {quote(context.name)}, {' and '.join(map(quote, examples))} may be on "
            "different scales. Write them alike, or say that they are on one.",
            {f"Read them without the {unit.shown}": Answer("kinds", (context.name, "number"))},
        )
    return reading._replace(values=values, doubt=doubt, note=note, unit=unit)


def shapes_of(texts: Strings) -> tuple[Strings, Indices]:
    """The patterns here treat 4 to 9 alike, so a million prices come in far fewer shapes."""
    return arrow.distinct(arrow.translated(texts, b"56789", b"44444"))


def _fewest_shapes(texts: Strings) -> tuple[Strings, Indices]:
    """In a number, 1 to 3 are like the other digits too, but not in m2 or a footnote."""
    shapes, shape_of = shapes_of(texts)
    if arrow.first_match(shapes, rf".*(?:{DIGITS_IN_A_UNIT}|\[).*"):
        return shapes, shape_of
    fewer, merged = arrow.distinct(arrow.translated(shapes, b"123", b"444"))
    return fewer, merged[shape_of]


def _cut(
    texts: Strings, parts: dict[str, Strings], shape_of: Indices
) -> tuple[Strings, Strings, Indices]:
    """Each text's digits, the distinct affixes around them, and each text's index among those."""
    around = pc.binary_join_element_wise(parts["before"], parts["after"], "\n")
    affixes, affix_of = arrow.distinct(around)
    starts, sizes = (arrow.to_numpy(pc.binary_length(parts[name])) for name in ("before", "digits"))
    digits = arrow.sliced(texts, starts[shape_of], sizes[shape_of])
    return digits, affixes, affix_of[shape_of]


def _parse_affixes(
    affixes: Strings, affix_of: Indices, counts: Indices, sizes: Vector
) -> list[units.Affix | None]:
    uses = np.bincount(affix_of, counts * ~np.isnan(sizes), len(affixes))
    least, most = np.full(len(affixes), np.inf), np.zeros(len(affixes))
    np.fmin.at(least, affix_of, np.where(sizes > 0, sizes, np.nan))
    np.fmax.at(most, affix_of, sizes)
    found: list[units.Affix | None] = [None] * len(affixes)
    for i in np.argsort(-uses, kind="stable")[: min(np.count_nonzero(uses), 200)]:
        before, after = affixes[i].as_py().split("\n")
        found[i] = units.parse_affix(before, after, int(uses[i]), least[i], most[i])
    return found


def _ungrouped(digits: Strings, rows: Mask, mark: DecimalMark) -> Strings:
    digits = arrow.translated(digits.filter(rows), b"dD", b"ee")
    for sign in " '" + ("," if mark == "." else "."):
        if arrow.holds(digits, sign.encode()):
            digits = pc.replace_substring(digits, sign, "")
    return digits


def _floats(cells: Strings, mark: DecimalMark) -> Vector:
    """Arrow rounds correctly, as float() does."""
    cells = arrow.translated(cells, b",", b".") if mark == "," else cells
    return arrow.cast(cells, pa.float64())


def _choose_mark(
    reading: Reading, shown: DecimalMark | None, digits: Strings, affix: str, context: Context
) -> Reading:
    """Take the user's choice, else the column's own evidence, else the file's. Otherwise ask."""
    if mark := context.options.decimal or shown:
        return reading._replace(found={"decimal": mark})
    example = arrow.first_match(digits, _EITHER_WAY)
    if example is None:
        return reading
    mark = context.elsewhere.get("decimal")
    if mark is None and re.match(r"(US)?\$|[£¥₹]|USD|GBP", affix):
        mark = "."
    if mark is None and "." in example and context.separator in (",", " ", "\n"):
        mark = "."
    # In a comma-separated file, "1,234" beside 987 has a thousands mark.
    if mark is None and context.separator == "," and arrow.first_match(digits, "[1-9][0-9][0-9]"):
        mark = "."
    if mark:
        return reading._replace(found={"decimal": mark}, is_guess=True)
    doubt = Ambiguous(
        f"In column {quote(context.name)}, {example} could have a decimal mark or a thousands "
        "mark. Say which character is the decimal mark.",
        {"Point: 1,234.5": Answer("decimal", "."), "Comma: 1.234,5": Answer("decimal", ",")},
    )
    return reading._replace(doubt=doubt, is_guess=True)

"""The sheets of an xlsx workbook as Grids."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core.errors import InputError
from data.reading import arrow, limits
from data.reading.encoding import NOT_A_TABLE
from data.reading.grid import Grid, tidy
from data.reading.numbers import STORED

_CELL = rb"<(?:\w+:)?c\b"
_ADDRESS = rb"""\br\s*=\s*["']([A-Za-z]+)(\d+)"""
_NOT_EMPTY = rb"[^>]*+(?<!/)>"
_BUILT_IN_PERCENT_FORMATS = {"9", "10"}


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (
        *(CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError),
        *(LookupError, ValueError, OverflowError, EOFError, OSError, RuntimeError),
    ):
        raise InputError("The workbook is damaged. Save it again as xlsx or CSV.") from None


class Workbook:
    """Calamine reads the values. It gives no formats or sizes, so those come from the XML."""

    @_refusing_damage()
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        if "xl/workbook.xml" not in self._archive.namelist():
            raise InputError(NOT_A_TABLE)
        limits.check_unpacked(sum(part.file_size for part in self._archive.infolist()))
        shared = self._part("xl/sharedStrings.xml")
        self._text_sizes = [len(item) for item in re.split(rb"<(?:\w+:)?si\b", shared)[1:]]
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self.visible = tuple(s.name for s in sheets if s.visible == SheetVisibleEnum.Visible)

    @_refusing_damage()
    def grid(self, name: str) -> Grid:
        xml = self._archive.read(self._path(name))
        limits.check_sheet(name, *_span(xml))
        self._check_shared_text(xml)
        percents = self._percent_cells(xml)
        del xml
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
        rows: Sequence[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for row, column in percents:
            value = rows[row][column] if row < len(rows) and column < len(rows[row]) else None
            if isinstance(value, float):  # moving the point keeps 0.07 from becoming 7.000…01
                rows[row][column] = _spell(float(Decimal(repr(value)).scaleb(2))) + "%"
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if top < len(rows) and left < len(rows[top]) and isinstance(rows[top][left], str):
                for below in rows[top + 1 : bottom + 1]:  # a label merged down holds for each row
                    below[left] = rows[top][left]
        columns = [tidy(arrow.strings(map(_spell, cells))) for cells in zip(*rows, strict=True)]
        return Grid(columns, np.arange(len(rows)) + 1, np.full(len(rows), len(columns)))

    def _part(self, path: str) -> bytes:
        return self._archive.read(path) if path in self._archive.namelist() else b""

    def _path(self, name: str) -> str:
        sheets = ElementTree.fromstring(self._part("xl/workbook.xml")).iterfind(".//{*}sheet")
        attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[name]
        link = [value for key, value in attributes.items() if key.endswith("}id")].pop()
        links = ElementTree.fromstring(self._part("xl/_rels/workbook.xml.rels"))
        target = {item.get("Id"): item.attrib["Target"] for item in links}[link]
        return target[1:] if target.startswith("/") else f"xl/{target}"

    def _check_shared_text(self, xml: bytes) -> None:
        """A text is stored once, but unpacked for every cell that shows it."""
        if max(self._text_sizes, default=0) * xml.count(b't="s"') > limits.MAX_UNPACKED_BYTES:
            uses = re.findall(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d+)', xml)
            limits.check_unpacked(sum(self._text_sizes[int(use)] for use in uses))

    def _percent_cells(self, xml: bytes) -> list[tuple[int, int]]:
        styles = ElementTree.fromstring(self._part("xl/styles.xml") or b"<none/>")
        formats = _BUILT_IN_PERCENT_FORMATS | {
            item.get("numFmtId", "")
            for item in styles.iterfind("{*}numFmts/{*}numFmt")
            # A quoted or escaped percent sign is only decoration.
            if "%" in re.sub(r'"[^"]*"|[\\_*].', "", item.get("formatCode", ""))
        }
        cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        wanted = b"|".join(b"%d" % i for i, xf in cell_styles if xf.get("numFmtId") in formats)
        if not wanted:
            return []
        styled = _CELL + rb"""(?=[^>]*\bs=["'](?:%b)["'])[^>]*?""" % wanted
        found = re.findall(styled + _ADDRESS + _NOT_EMPTY, xml)
        return [(int(row) - 1, _column_number(letters) - 1) for letters, row in found]


def _span(xml: bytes) -> tuple[int, int]:
    """The rows and columns out to the farthest cell, all of which calamine will allocate."""
    letters: set[bytes] = set()
    rows = start = 0
    while start < len(xml):  # in blocks, to keep the list of addresses short
        stop = xml.find(b"row>", start + 2**22) + 1 or len(xml)
        if found := re.findall(_CELL + rb"[^>]*?" + _ADDRESS + _NOT_EMPTY, xml[start:stop]):
            columns, numbers = zip(*found, strict=True)
            letters.update(columns)
            rows = max(rows, *map(int, set(numbers)))
        start = stop
    width = max(map(_column_number, letters), default=0)
    if re.search(_CELL + rb"(?![^>]*\br\s*=)", xml):  # a cell without an address follows the last
        numbered = re.findall(rb"""<(?:\w+:)?row\b[^>]*?\br\s*=\s*["'](\d+)""", xml)
        pieces = re.split(rb"<(?:\w+:)?row\b", xml)
        rows = max([rows, *map(int, numbered)]) + len(pieces) - 1 - len(numbered)
        width += max(len(re.findall(_CELL, piece)) for piece in pieces)
    return rows, width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:8]))


def _spell(value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        if "e" in text:
            text = np.format_float_positional(value, trim="-")
        return text + STORED if "." in text else text
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, CellError):
        return value.value
    return str(value)

"""The sheets of an xlsx workbook as Grids.

Calamine reads the values. But it gives no formats, allocates a whole sheet before its size can be
checked, fails on some valid paths, and panics on an impossible date. So the XML is scanned first,
and calamine gets one sheet at a time, at its usual path and with no styles.
"""

import io
import posixpath
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from string import digits
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from core.errors import InputError
from data import arrow
from data.reading import limits
from data.reading.encoding import NOT_A_TABLE
from data.reading.grid import UNSAVED
from data.reading.sheet import BUILT_IN_CODES, EPOCH_1900, EPOCH_1904, Sheet, format_of, spell

_TRUE = ("1", "true")
_LONGEST_FORMAT = 255  # Excel's own limit
_LINK = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'
_TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE_OF_ONE_SHEET = {
    "_rels/.rels": _LINK.format(f"{_TYPES}/officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _LINK.format(f"{_TYPES}/worksheet", "worksheets/a.xml"),
    "xl/workbook.xml": (
        f'<workbook xmlns:r="{_TYPES}"><sheets><sheet name="a" r:id="a"/></sheets></workbook>'
    ),
}


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        *(CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, expat.ExpatError),
        *(LookupError, ValueError, OverflowError, EOFError, OSError, RuntimeError),
    ):
        raise InputError("The workbook is damaged. Save it again as xlsx or CSV.") from None


def _normalized(path: str) -> str:
    return posixpath.normpath("/" + unquote(path).replace("\\", "/").lstrip("/")).lower()


class Workbook:
    @_reporting_damage()
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._parts = {_normalized(part.filename): part for part in self._archive.infolist()}
        limits.check_unpacked(sum(part.file_size for part in self._parts.values()))
        path = dict(self._links("/").values()).get("officeDocument", "/xl/workbook.xml")
        book = self._tree(path) if path.endswith(".xml") else None
        if book is None or not book.tag.endswith("workbook"):
            raise InputError(NOT_A_TABLE)
        links, self._paths, visible = self._links(path), {}, []
        for sheet in book.iterfind(".//{*}sheet"):
            kind, target = links[next(v for k, v in sheet.items() if k.endswith("}id"))]
            if kind == "worksheet":
                self._paths[sheet.attrib["name"]] = target
                if sheet.get("state", "visible") == "visible":
                    visible.append(sheet.attrib["name"])
        self.sheets, self.visible = tuple(self._paths), tuple(visible)

        is_1904 = any(e.get("date1904") in _TRUE for e in book.iterfind("{*}workbookPr"))
        self._epoch = EPOCH_1904 if is_1904 else EPOCH_1900
        path_of = dict(links.values())
        self._shared = self._read(path_of.get("sharedStrings", "/xl/sharedstrings.xml"))
        styles = self._tree(path_of.get("styles", "/xl/styles.xml"))
        codes = BUILT_IN_CODES | {
            int(item.attrib["numFmtId"]): item.get("formatCode", "")[:_LONGEST_FORMAT]
            for item in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        self._codes = {
            str(place): codes.get(int(style.get("numFmtId", 0)), "")
            for place, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }
        self._is_uncalculated = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None

    @_reporting_damage()
    def grid(self, name: str) -> Sheet:
        part = self._parts[self._paths[name]]
        with self._archive.open(part) as file:  # Refuse a huge sheet before the slow scan.
            cells = 0
            while block := file.read(2**22):
                cells += block.count(b"</c>")
                limits.check_cells(name, cells)
        scan = _SheetScan(name, self._codes)
        with self._archive.open(part) as file:
            scan.parser.ParseFile(file)
        # A shared string is stored once, but takes memory for every cell that uses it.
        sizes = [len(item) for item in self._shared.split(b"si>")[1::2]]
        if max(sizes, default=0) * scan.shared.total() > limits.MAX_UNPACKED_BYTES:
            limits.check_unpacked(sum(sizes[int(i)] * n for i, n in scan.shared.items() if i))

        sheet = self._values(part)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if top < len(rows) and left < len(rows[top]) and isinstance(rows[top][left], str):
                for below in rows[top + 1 : bottom + 1]:  # A merged label applies to each row.
                    below[left] = rows[top][left]
        shape = len(rows), len(rows[0]) if rows else 0
        formulas = [(r - 1, c - 1) for r, c in scan.formulas if r <= shape[0] and c <= shape[1]]
        # A program that cannot calculate saves no result, or 0 for every formula.
        are_unsaved = self._is_uncalculated and not any(rows[r][c] for r, c in formulas)
        for row, column in formulas:
            if are_unsaved or rows[row][column] == "":
                rows[row][column] = UNSAVED
        formats, numbers, columns = np.zeros(shape, np.int8), np.empty(shape), []
        for row, column, code in scan.formatted:
            formats[row - 1 : row, column - 1 : column] = format_of(code)
        for i, values in enumerate(zip(*rows, strict=True)):
            numbers[:, i] = [value if type(value) in (float, int) else np.nan for value in values]
            texts = map(partial(spell, epoch=self._epoch), values, formats[:, i].tolist())
            columns.append(arrow.strings(texts))
        return Sheet(
            columns,
            lines=np.arange(len(rows)) + 1,
            widths=np.full(len(rows), len(columns)),
            hidden_lines=scan.hidden_lines,
            hidden_columns=scan.hidden_columns,
            numbers=numbers,
            formats=formats,
            formatted=scan.formatted,
            epoch=self._epoch,
        )

    def _values(self, part: zipfile.ZipInfo) -> CalamineSheet:
        package = io.BytesIO()
        with zipfile.ZipFile(package, "w") as archive:
            for path, text in _PACKAGE_OF_ONE_SHEET.items():
                archive.writestr(path, text)
            archive.writestr("xl/worksheets/a.xml", self._archive.read(part))
            archive.writestr("xl/sharedStrings.xml", self._shared or "<sst></sst>")
        package.seek(0)
        book = CalamineWorkbook.from_filelike(package)
        return book.get_sheet_by_name("a", load_merged_cells=True)

    def _read(self, path: str) -> bytes:
        return self._archive.read(self._parts[path]) if path in self._parts else b""

    def _tree(self, path: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._read(path) or b"<none/>")

    def _links(self, path: str) -> dict[str, tuple[str, str]]:
        """The parts that a part refers to: id -> (type, path)."""
        folder, name = posixpath.split(path)
        links = {}
        for link in self._tree(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = link.attrib["Target"].replace("\\", "/")
            relative = _normalized(posixpath.join(folder, target))
            part = relative if relative in self._parts else _normalized(target)
            links[link.attrib["Id"]] = posixpath.basename(link.attrib["Type"]), part
        return links


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


class _SheetScan:
    """Collects formats, formulas, shared strings and hidden cells, and checks the sheet's size."""

    def __init__(self, name: str, codes: dict[str, str]) -> None:
        self.formatted: list[tuple[int, int, str]] = []
        self.formulas: list[tuple[int, int]] = []
        self.hidden_lines: list[int] = []
        self.hidden_columns: list[range] = []
        self.shared = Counter[str]()
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self._name, self._codes = name, codes
        self._row = self._column = self._rows = self._columns = 0
        self._cell: dict[str, str] = {}

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell, self._column = attributes, self._column + 1
            if address := attributes.get("r"):
                letters = address.rstrip(digits)
                self._row, self._column = int(address[len(letters) :]), _column_number(letters[:4])
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            if attributes.get("hidden") in _TRUE:
                self.hidden_lines.append(self._row)
        elif tag == "col" and attributes.get("hidden") in _TRUE:
            self.hidden_columns.append(range(int(attributes["min"]) - 1, int(attributes["max"])))
        elif tag == "f" and self._cell.get("t") != "str":  # Empty text is a valid result.
            self.formulas.append((self._row, self._column))
        elif tag in ("v", "is"):
            if self._row > self._rows or self._column > self._columns:
                self._rows = max(self._rows, self._row)
                self._columns = max(self._columns, self._column)
                limits.check_sheet(self._name, self._rows, self._columns)
            if code := self._codes.get(self._cell.get("s", "0")):
                self.formatted.append((self._row, self._column, code))
            if self._cell.get("t") == "s":
                self.parser.CharacterDataHandler = self._note_shared

    def _note_shared(self, text: str) -> None:
        self.shared[text.strip()] += 1
        self.parser.CharacterDataHandler = None

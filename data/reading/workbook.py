"""The sheets of an xlsx workbook as Grids.

Calamine reads the values. But it gives no formats, allocates a whole sheet before its size can be
checked, fails on some valid paths, and panics on an impossible date. So the XML is scanned first,
and calamine gets one sheet at a time, at its usual path and with no styles.
"""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from core.errors import InputError
from data.reading import limits
from data.reading.encoding import NOT_A_TABLE
from data.reading.grid import UNSAVED
from data.reading.sheet import (
    BUILT_IN_CODES,
    EPOCH_1900,
    EPOCH_1904,
    Sheet,
    format_of,
    spell_column,
)
from data.reading.sheet_scan import TRUE, scan_sheet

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

        is_1904 = any(e.get("date1904") in TRUE for e in book.iterfind("{*}workbookPr"))
        self._epoch = EPOCH_1904 if is_1904 else EPOCH_1900
        path_of = dict(links.values())
        self._shared = self._read(path_of.get("sharedStrings", "/xl/sharedstrings.xml"))
        styles = self._tree(path_of.get("styles", "/xl/styles.xml"))
        codes = BUILT_IN_CODES | {
            int(item.attrib["numFmtId"]): item.get("formatCode", "")[:_LONGEST_FORMAT]
            for item in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        self._codes = [
            codes.get(int(style.get("numFmtId", 0)), "")
            for style in styles.iterfind("{*}cellXfs/{*}xf")
        ]
        self._codes.append("")  # for a style that the workbook lacks
        self._is_uncalculated = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None

    @_reporting_damage()
    def grid(self, name: str) -> Sheet:
        part = self._parts[self._paths[name]]
        xml = self._archive.read(part)
        limits.check_cells(name, xml)
        scan = scan_sheet(name, xml)
        # A shared string is stored once, but takes memory for every cell that uses it.
        sizes = [len(item) for item in self._shared.split(b"si>")[1::2]]
        sizes.append(max(sizes, default=0))  # for a cell whose string is unclear
        limits.check_unpacked(int(np.take(sizes, scan.shared.clip(max=len(sizes) - 1)).sum()))

        has_merges = b"mergeCell" in xml  # To find them, calamine parses the sheet a second time.
        sheet = self._calamine(xml).get_sheet_by_name("a", load_merged_cells=has_merges)
        del xml
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
            if top < len(rows) and left < len(rows[top]) and isinstance(rows[top][left], str):
                for below in rows[top + 1 : bottom + 1]:  # A merged label applies to each row.
                    below[left] = rows[top][left]
        shape = len(rows), len(rows[0]) if rows else 0
        formulas = scan.formulas[(scan.formulas < shape).all(axis=1)].tolist()
        # A program that cannot calculate saves no result, or 0 for every formula.
        are_unsaved = self._is_uncalculated and not any(rows[r][c] for r, c in formulas)
        for row, column in formulas:
            if are_unsaved or rows[row][column] == "":
                rows[row][column] = UNSAVED

        styles, is_inside = np.zeros(shape, np.int32), (scan.places < shape).all(axis=1)
        styles[*scan.places[is_inside].T] = scan.styles[is_inside].clip(0, len(self._codes) - 1)
        formats = np.array(list(map(format_of, self._codes)), np.int8)[styles]
        numbers, columns = np.empty(shape), []
        for i in range(shape[1]):
            values = [row[i] for row in rows]
            numbers[:, i] = [value if type(value) in (float, int) else np.nan for value in values]
            columns.append(spell_column(values, numbers[:, i], formats[:, i], self._epoch))
        return Sheet(
            columns,
            lines=np.arange(len(rows)) + 1,
            widths=np.full(len(rows), len(columns)),
            hidden_lines=scan.hidden_lines.tolist(),
            hidden_columns=[range(first - 1, last) for first, last in scan.hidden_columns.tolist()],
            numbers=numbers,
            formats=formats,
            styles=styles,
            codes=self._codes,
            epoch=self._epoch,
        )

    def _calamine(self, xml: bytes) -> CalamineWorkbook:
        package = io.BytesIO()
        with zipfile.ZipFile(package, "w") as archive:
            for path, text in _PACKAGE_OF_ONE_SHEET.items():
                archive.writestr(path, text)
            archive.writestr("xl/worksheets/a.xml", xml)
            archive.writestr("xl/sharedStrings.xml", self._shared or "<sst></sst>")
        package.seek(0)
        return CalamineWorkbook.from_filelike(package)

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

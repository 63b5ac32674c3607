import io
from datetime import datetime, timedelta

import numpy as np
import openpyxl

from core.settings.reading import ReadOptions
from data.reading import read_table


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(content, ReadOptions(**options))


def ways_out(question):
    """For each answer, the options that give it."""
    return [dict(answer.added_to(())) for answer in question.choices.values()]


def days(*moment):
    return (datetime(*moment) - datetime(1970, 1, 1)) / timedelta(days=1)


def cells(column):
    """A column as a plain list, with None for a gap."""
    value = (lambda v: column.labels[int(v)]) if column.kind == "text" else float
    return [None if np.isnan(v) else value(v) for v in column.values]


def contents(table):
    return {column.name: cells(column) for column in table.columns}


def column_of(*texts, separator=";", **options):
    """The texts, read as a column beside a row number."""
    rows = "".join(f'{i}{separator}"{text}"\n' for i, text in enumerate(texts))
    return read(f"n{separator}v\n{rows}", **options).column("v")


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()

import numpy as np

from data.table import Column, Table


def column_of(name, cells):
    """None is a gap, and any text makes a text column."""
    if isinstance(cells, Column):
        return cells
    labels = tuple(sorted({cell for cell in cells if isinstance(cell, str)}))
    if not labels:
        return Column(name, "number", np.array(cells, dtype=float))
    places = {label: place for place, label in enumerate(labels)}
    return Column(name, "text", np.array([places.get(c) for c in cells], dtype=float), labels)


def table_of(**columns):
    """As if read from a file with a header on line 1."""
    made = tuple(column_of(name, cells) for name, cells in columns.items())
    return Table(made, np.arange(len(made[0].values)) + 2)

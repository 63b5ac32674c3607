"""Read a file's bytes into a Table, however untidily it was saved."""

from data.reading.encoding import ENCODINGS
from data.reading.reader import read_table

__all__ = ["ENCODINGS", "read_table"]

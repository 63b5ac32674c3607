"""Bytes in, Table out: tables as people really save them."""

from data.reading.encoding import ENCODINGS
from data.reading.reader import read_table

__all__ = ["ENCODINGS", "read_table"]

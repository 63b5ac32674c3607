"""Bytes in any common encoding to UTF-8."""

import re

import chardet

from core.errors import InputError
from core.wording import quote
from data import arrow

_DETECTED = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)
# A table has too few letters to tell these from cp1252: offered them, chardet reads £ as Ł.
ENCODINGS = (
    *_DETECTED,
    *("cp1250", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "cp850", "koi8-r", "mac-roman"),
)
NOT_A_TABLE = "This file is not a table that can be read. Save the data as CSV or xlsx."
_BLOCK = 2**18
_NOT_PLAIN = re.compile(rb"[^\t-\r -~]")


def to_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding it was read in."""
    is_ascii = content.isascii()
    if not encoding:
        offered = (*_DETECTED, "utf-8-sig")
        is_plain = is_ascii and b"\0" not in content[:_BLOCK]  # UTF-16 has NULs from the start
        lines = b"" if is_plain else _non_ascii_lines(content)
        encoding = chardet.detect(lines, include_encodings=offered, compat_names=False)["encoding"]
    if encoding is None:
        raise InputError(NOT_A_TABLE)
    encoding = encoding.removesuffix("-sig")
    if encoding == "utf-8" and is_ascii:
        return content, encoding
    try:
        if encoding == "utf-8":
            arrow.check_utf8(content)
            return content, encoding
        return content.decode(encoding).encode(), encoding
    except LookupError:
        message = f"There is no text encoding {quote(encoding)}. Try utf-8 or cp1252."
    except ValueError:
        message = f"The file is not {encoding} text. Choose another encoding, or save it as UTF-8."
    raise InputError(message)


def _non_ascii_lines(content: bytes) -> bytes:
    """The first lines that are not plain ASCII. The rest would only dilute the evidence."""
    found, start = b"", 0
    while start < len(content) and len(found) < chardet.DEFAULT_MAX_BYTES:
        stop = content.find(b"\n", start + _BLOCK) + 1 or len(content)
        block = content[start:stop]
        if not block.isascii() or b"\0" in block:  # UTF-16 has NUL bytes.
            found += b"".join(filter(_NOT_PLAIN.search, block.splitlines(keepends=True)))
        start = stop
    # UTF-16 has a NUL beside every line break. Otherwise NULs and a final Ctrl-Z are noise.
    beside = found.count(b"\n\0") + found.count(b"\0\n")
    is_wide = b"\0" in found and beside >= content.count(b"\n", 0, start) / 2
    return found if is_wide else found.replace(b"\0", b"").rstrip(b"\x1a\r\n")

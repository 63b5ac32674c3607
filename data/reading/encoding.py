"""Bytes in any common encoding to UTF-8."""

import codecs
from collections.abc import Iterator

import chardet

from core.errors import InputError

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


def to_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding it was read in."""
    encoding = encoding or _detect(content)
    try:
        "".encode(encoding)  # refuses codecs that are not for text, such as zlib
        texts = codecs.iterdecode(_blocks(content), encoding)
        if encoding != "utf-8":
            return b"".join(text.encode() for text in texts), encoding
        for _ in texts:  # checked, but not copied
            pass
    except LookupError:
        raise InputError(f"There is no text encoding {encoding!r}. Try utf-8 or cp1252.") from None
    except ValueError:
        raise InputError(
            f"The file is not {encoding} text. Choose another encoding, or save it as UTF-8."
        ) from None
    return content, encoding


def _blocks(content: bytes) -> Iterator[bytes]:
    return (content[start : start + _BLOCK] for start in range(0, len(content), _BLOCK))


def _detect(content: bytes) -> str:
    # Reading a large file to its end takes chardet longer than parsing takes Arrow.
    plain_blocks = next((i for i, block in enumerate(_blocks(content)) if not block.isascii()), 0)
    found = chardet.detect(
        content,
        max_bytes=(plain_blocks + 2) * _BLOCK,
        include_encodings=(*_DETECTED, "ascii", "utf-8-sig"),
        compat_names=False,
    )["encoding"]
    if found is None:
        raise InputError(NOT_A_TABLE)
    return "utf-8" if found in ("ascii", "utf-8-sig") else found

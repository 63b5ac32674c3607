"""Bytes in any common encoding to UTF-8."""

import codecs

import chardet

from core.errors import InputError

ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("mac-roman", "cp850", "koi8-r", "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)
NOT_A_TABLE = "This file is not a table that can be read. Save the data as CSV or xlsx."
_BLOCK = 2**22


def to_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding it was read in."""
    encoding = encoding or _detect(content)
    blocks = (content[start : start + _BLOCK] for start in range(0, len(content), _BLOCK))
    try:
        "".encode(encoding)  # refuses codecs that are not for text, such as zlib
        texts = codecs.iterdecode(blocks, encoding)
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


def _detect(content: bytes) -> str:
    found = chardet.detect(
        content,
        max_bytes=len(content),
        include_encodings=(*ENCODINGS, "ascii", "utf-8-sig"),
        compat_names=False,
    )["encoding"]
    if found is None:
        raise InputError(NOT_A_TABLE)
    return "utf-8" if found in ("ascii", "utf-8-sig") else found

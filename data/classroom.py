"""A teacher's folder of tables and lessons, named by DESCENT_LAB_CLASS."""

import os
from pathlib import Path

PREFIX = "class:"
_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".data", ".dat", ".xlsx")
_IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


def _files(endings: tuple[str, ...]) -> dict[str, Path]:
    """Files are only found through this listing, so no name can reach outside the folder."""
    setting = os.environ.get("DESCENT_LAB_CLASS")
    if not setting:
        return {}
    folder = Path(setting).resolve()
    return {
        PREFIX + path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in endings
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and path.resolve().is_relative_to(folder)
        and path.is_file()
    }


def tables() -> dict[str, Path]:
    return _files(_TABLE_ENDINGS)


def images() -> list[Path]:
    return list(_files(_IMAGE_ENDINGS).values())


def lessons() -> dict[str, Path]:
    """A README, licence or changelog counts only if it begins with a lesson's front matter."""
    return {
        name: path
        for name, path in _files((".md",)).items()
        if not path.stem.upper().startswith(("README", "LICENSE", "CHANGELOG")) or _is_lesson(path)
    }


def _is_lesson(path: Path) -> bool:
    try:
        return path.read_bytes().lstrip(b"\xef\xbb\xbf \r\n").startswith(b"+++")
    except OSError:
        return False

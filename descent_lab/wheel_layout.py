"""Build hook. A wheel carries the app inside this package, with its imports qualified to match,
so that it takes none of the names `core`, `data` and `ui`. An editable install is the checkout."""

import re
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PARTS = ("app.py", "core", "data", "pages", "ui", ".streamlit/config.toml")
_OWN_IMPORT = re.compile(rb"^(\s*from )(?=(?:core|data|ui)[. ])", re.MULTILINE)


class WheelLayout(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._copies = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        root = Path(self.root)
        for part in (*_PARTS, "descent_lab"):
            for file in [root / part, *(root / part).rglob("*")]:
                if (
                    file.is_file()
                    and "__pycache__" not in file.parts
                    and file.name != "wheel_layout.py"
                ):
                    name = file.relative_to(root).as_posix().removeprefix("descent_lab/")
                    build_data["force_include"][self._copy(file, name)] = f"descent_lab/{name}"

    def _copy(self, file: Path, name: str) -> str:
        content, copy = file.read_bytes(), Path(self._copies.name, name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        is_code = file.suffix == ".py"
        copy.write_bytes(_OWN_IMPORT.sub(rb"\1descent_lab.", content) if is_code else content)
        return str(copy)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._copies.cleanup()

"""Build hook: a wheel carries the app in descent_lab/application, an editable install does not."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PARTS = ("app.py", "core", "data", "pages", "ui", ".streamlit/config.toml")


class WheelLayout(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for part in PARTS:
                source = str(Path(self.root, part))
                build_data["force_include"][source] = f"descent_lab/application/{part}"

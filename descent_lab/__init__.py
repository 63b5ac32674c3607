"""The `descent-lab` command."""

import sys
from pathlib import Path

# A wheel keeps the app inside this package; a checkout has it alongside.
_HERE = Path(__file__).resolve().parent
APP_FOLDER = _HERE / "application" if (_HERE / "application").is_dir() else _HERE.parent
if str(APP_FOLDER) not in sys.path:
    sys.path.insert(0, str(APP_FOLDER))

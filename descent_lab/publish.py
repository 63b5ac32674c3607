"""`descent-lab publish FOLDER`"""

import argparse
import sys
from pathlib import Path

from core.errors import InputError
from descent_lab.printing import one_line, spell_out_on_narrow_consoles
from descent_lab.running import REFUSED
from ui.export.site import publish


def _complain(message: str) -> None:
    print(one_line(message), file=sys.stderr)


def main(arguments: list[str]) -> int:
    spell_out_on_narrow_consoles()
    parser = argparse.ArgumentParser(
        prog="descent-lab publish",
        description="Write the lessons, and those in DESCENT_LAB_CLASS, as a static site.",
    )
    parser.add_argument("folder", type=Path, help="only files that it wrote before are replaced")
    folder = parser.parse_args(arguments).folder
    try:
        for name in publish(folder, _complain):
            print(name, flush=True)
    except InputError as refusal:
        _complain(str(refusal))
        return REFUSED
    except OSError as error:
        _complain(f"Cannot write to '{folder}': {error.strerror}.")
        return REFUSED
    print(f"Open {folder / 'index.html'}")
    return 0

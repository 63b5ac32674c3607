"""`python -m benchmarks [GROUP ...]`: us against a peer, on the same work in the same run."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import (
    api,
    browser,
    classroom,
    commands,
    compute,
    curves,
    growth,
    loops,
    networks,
    predicting,
    reading,
    shapes,
    streaming,
    workloads,
)
from benchmarks.measure import Row, print_table

Group = Callable[[], Iterator[Row]]
# These run only if they are named, which keeps the default under a quarter of an hour.
_ON_REQUEST: dict[str, Group] = {
    "validation": shapes.validation,
    "nist": curves.nist,
    "bystander": classroom.bystander,
    "crowd": classroom.crowd,
    "memory": classroom.memory,
    "many-rows": browser.many_rows,
    "loops": loops.loops,
    "predictions": predicting.predictions,
    "growth": growth.rows,
}


def _usual(seed: int) -> dict[str, Group]:
    return {
        **compute.GROUPS,
        "reading": reading.reading,
        "shapes": shapes.exact_fits,
        "command": commands.commands,
        "frames": api.frames,
        "curves": curves.large,
        "networks": networks.training,
        "playback": browser.playback,
        "dragging": browser.dragging,
        "first-answers": streaming.first_answers,
        "final-answers": streaming.final_answers,
        "cold-visit": streaming.cold_visit,
        "drawn": partial(workloads.drawn, seed),
    }


def main() -> None:
    names = [*_usual(0), *_ON_REQUEST]
    parser = argparse.ArgumentParser("make bench OPTIONS=", description=__doc__)
    about = f"any of {', '.join(names)}; default: all but {', '.join(_ON_REQUEST)}"
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=about)
    parser.add_argument("--seed", type=int, default=0, help="which thirty workloads `drawn` draws")
    given = parser.parse_args()
    if unknown := [name for name in given.groups if name not in names]:
        parser.error(f"No such group: {', '.join(unknown)}. Choose from {', '.join(names)}.")
    usual, started = _usual(given.seed), time.monotonic()
    groups = usual | _ON_REQUEST
    print_table(row for name in given.groups or usual for row in groups[name]())
    print(f"This took {(time.monotonic() - started) / 60:.1f} minutes.", file=sys.stderr)


if __name__ == "__main__":
    main()

"""`python -m benchmarks [GROUP ...]`: us against a peer, on the same work in the same run."""

import sys

from benchmarks import (
    api,
    browser,
    classroom,
    compute,
    curves,
    loops,
    networks,
    predicting,
    shapes,
    streaming,
)
from benchmarks.measure import print_table

GROUPS = {
    "playback": browser.playback,
    "dragging": browser.dragging,
    **compute.GROUPS,
    "shapes": shapes.exact_fits,
    "validation": shapes.validation,
    "command": shapes.command,
    "frames": api.frames,
    "predictions": predicting.predictions,
    "curves": curves.large,
    "nist": curves.nist,
    "networks": networks.training,
    "network-drags": browser.network_drags,
    "loops": loops.loops,
    "upload": streaming.upload,
    "first-answers": streaming.first_answers,
    "bystander": classroom.bystander,
    "many-rows": browser.many_rows,
    "crowd": classroom.crowd,
    "memory": classroom.memory,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"No such group: {', '.join(sorted(unknown))}. Choose from {', '.join(GROUPS)}.")
    print_table(row for name in sys.argv[1:] or GROUPS for row in GROUPS[name]())

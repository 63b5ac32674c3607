"""`descent-lab health`: whether the server answers, at the address that it wrote down."""

import os
import sys
import urllib.request
from pathlib import Path


def main() -> int:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        address = Path(os.environ["DESCENT_LAB_HEALTH_FILE"]).read_text(encoding="utf-8")
        direct.open(address, timeout=4).close()
    except (KeyError, OSError, ValueError) as fault:
        print(f"The server does not answer: {fault}", file=sys.stderr)
        return 1
    return 0

"""The visitors of this server, for routes and housekeeping, which run outside their sessions."""

import time

from ui.state.visitor import Visitor

SEEN: dict[str, tuple[Visitor, str, float]] = {}  # by identity: the session, and when last seen


def watch(session_id: str, visitor: Visitor) -> None:
    SEEN[visitor.identity] = visitor, session_id, time.monotonic()


def find(identity: str) -> Visitor:
    return SEEN[identity][0]

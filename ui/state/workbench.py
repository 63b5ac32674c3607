"""The designs that a visitor has open, and the scene that was last made from one.

Streamlit's thread and the stage's requests come here at the same time, so nothing is changed in
place: each scene is composed with a gesture and a sitting of its own, and published when done.
"""

from collections.abc import Hashable
from dataclasses import replace

from core import progress
from core.errors import InputError
from core.memory import MEGABYTE
from core.settings import UPLOAD, Settings
from data.table import Table
from ui.compute.cache import Cache, yielding
from ui.compute.experiment import Experiment, Prepared
from ui.panels.scene import Composer, Gesture, Scene

# A class mostly looks at the same few situations, so visitors share the work on those.
_SHARED = yielding(Cache(160 * MEGABYTE, lambda prepared: prepared.room))
_MOST_SHARED_CELLS = 200_000


def _no_stage(experiment: Experiment, gesture: Gesture) -> Scene:
    raise InputError("No page is open.")


class Workbench:
    def __init__(self) -> None:
        self.compose: Composer = _no_stage
        self.gesture = Gesture()
        self.staged: Settings | None = None  # those of the scene that Streamlit last sent
        self._live = yielding(Cache(1))
        self._tried = yielding(Cache(1))  # for settings that may never be made

    def prepared(self, table: Table, source: object, settings: Settings, is_live: bool) -> Prepared:
        key: Hashable = settings.key("design"), source
        own = self._live if is_live else self._tried
        known: Prepared | None = self._live.peek(key)
        if known:
            return known

        def build() -> Prepared:
            known: Prepared | None = self._tried.peek(key)
            own.clear()  # make room first
            cells = len(table.lines) * len(table.columns) * settings.degree**2
            if settings.sample != UPLOAD and cells <= _MOST_SHARED_CELLS and not settings.edits:
                return _SHARED.get(key, lambda: Prepared.of(table, settings, source))
            return known or Prepared.of(table, settings, source)

        prepared = own.get(key, build)
        if is_live:
            self._tried.clear()
        return prepared

    def scene(self, experiment: Experiment, dragging: str | None, is_shown: bool = True) -> Scene:
        """One that `is_shown` is where the next takes up the work."""
        gesture = self.gesture.continued(dragging)
        scene = self.compose(experiment, gesture)
        progress.update("Drawing", 1)  # a scene that was called off must not replace a later one
        if is_shown:
            experiment.prepared.desks[self] = experiment.sitting.desk
        if is_shown and dragging is None:
            self.gesture = replace(self.gesture, memory=gesture.memory)
        return scene

    def clear(self) -> None:
        self._live.clear()
        self._tried.clear()
        self.gesture = Gesture(has_webgl=self.gesture.has_webgl)

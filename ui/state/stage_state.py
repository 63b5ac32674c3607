"""What a visitor's stage shows, and the pins that keep its work in the cache.

Streamlit's thread and the stage's requests come here at the same time, so nothing is changed in
place: each scene has a gesture and a scheduler of its own, and is published when it is done.
"""

from functools import partial

from core import progress
from core.errors import InputError
from core.settings import Settings
from data.table import Table
from ui.compute.cache import CACHE, Pin, key_of
from ui.compute.experiment import Experiment, Prepared
from ui.compute.scheduler import Pace, Scheduler
from ui.scene.gesture import Gesture
from ui.scene.pieces import Composer, Scene


def _no_stage(experiment: Experiment, gesture: Gesture) -> Scene:
    raise InputError("No page is open.")


class StageState:
    def __init__(self) -> None:
        self.compose: Composer = _no_stage
        self.settings: Settings | None = None  # of the scene that Streamlit last sent
        self.answered = 0  # the number of the browser's last request
        self.dragging: str | None = None
        self.has_webgl = True
        self.table, self.held = Pin(), Pin()
        self._design, self._previewed_design, self._scene = Pin(), Pin(), Pin()

    def prepared(self, table: Table, source: object, settings: Settings, is_live: bool) -> Prepared:
        """A preview's design has a pin of its own, so that the live design stays in the cache."""
        name, build = settings.key("design"), partial(Prepared.of, table, settings, source)
        is_pinned = key_of(table, name) in self._design.entries
        if not (is_live or is_pinned):
            return self._previewed_design.get(table, name, build)
        prepared = self._design.get(table, name, build)
        if not is_pinned:
            self._previewed_design.release()
        if source is not None:  # the scenes of a sample are shared
            _ = prepared.room_for_a_scene
        return prepared

    def scheduler(self, pace: Pace) -> Scheduler:
        """The scheduler takes up the work where the last scene left it."""
        return Scheduler(pace, self._scene.entries.copy())

    def scene(self, experiment: Experiment, dragging: str | None, is_shown: bool = True) -> Scene:
        gesture = Gesture(dragging, self.has_webgl, self.held.entries.copy() if dragging else {})
        scene = self.compose(experiment, gesture)
        progress.update("Drawing", 1)  # a cancelled scene must not replace a later one
        if is_shown:
            self._scene.hold(experiment.scheduler.used)
        if is_shown and dragging is None:
            self.held.hold(gesture.held)
        return scene

    def clear(self) -> None:
        for pin in self.table, self.held, self._design, self._previewed_design, self._scene:
            pin.release()
        CACHE.drop_orphans()

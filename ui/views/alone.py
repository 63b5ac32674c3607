"""What each chart needs when it is shown alone."""

from core.settings.fields import SOLVER_SETTINGS
from core.wording import count
from ui.scene.pieces import Scene, banner
from ui.scene.wire import Json

_NOT_PLAYED = ("still", "chart", "text", "derivation")  # kinds of panel


def _with_controls(panel: Json, scene: Scene) -> Json:
    """A panel may say for itself what it is `movedBy`."""
    plays = bool(scene["runs"]) and panel["kind"] not in _NOT_PLAYED
    is_about_runs = plays or panel.get("sets") in SOLVER_SETTINGS
    settings = [slider["setting"] for slider in scene["sliders"]]
    moving = [name for name in settings if is_about_runs or name not in SOLVER_SETTINGS]
    return {"plays": plays, "movedBy": moving} | panel


def described(scene: Scene, figure: int | None) -> Scene:
    panels = [_with_controls(panel, scene) for panel in scene["panels"]]
    if figure is None or figure <= len(panels):
        return {"panels": panels, "enlarged": figure}
    reason = f"this view has {count(len(panels), 'chart')}, so all are shown"
    aside = banner("note", f"There is no figure {figure}", reason)
    return {"panels": panels, "enlarged": None, "aside": scene["aside"] or aside}

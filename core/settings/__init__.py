"""Everything a user can set, each declared once. The mathematics never sees it."""

from core.settings.fields import DECLARED, FIELDS, UPLOAD, Entrant, Phase, Settings, checked

__all__ = ["DECLARED", "FIELDS", "UPLOAD", "Entrant", "Phase", "Settings", "checked"]

from core.settings import Settings
from ui.shell.surfaces_page import surfaces_page

surfaces_page(
    Settings(surface="basins", learning_rate=0.02, steps=2000),
    hint="Click the map, left of the ridge",
)

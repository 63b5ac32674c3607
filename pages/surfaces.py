from dataclasses import replace

from core.settings import Settings
from ui.shell import page
from ui.sidebar import surface
from ui.tabs import standings
from ui.widgets import session

OPENING = Settings(surface="basins", learning_rate=0.02, steps=2000)

visitor = session.enter("surfaces", OPENING, follow=False)
chosen = visitor.settings.surface or OPENING.surface
visitor.page.settings = replace(visitor.settings, surface=chosen)
tabs: page.Tabs = {"Results": standings.on_a_surface}
page.show(
    visitor,
    ("map",),
    surface.controls,
    tabs,
    hint="Click the left side of the map, to start in the other basin",
)

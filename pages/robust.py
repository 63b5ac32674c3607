from core.settings import Settings
from ui.shell.model_page import model_page

model_page(
    Settings(model="huber", sample="wild", size=40, delta=1.0, view="outliers"),
    extra_views=("outliers", "penalty", "overfitting"),
    hint="Drag δ up, and the wild points pull the line down",
)

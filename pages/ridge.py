from core.settings import Settings
from ui.shell.model_page import model_page

model_page(
    Settings(model="ridge", sample="correlated"),
    extra_views=("penalty", "overfitting"),
)

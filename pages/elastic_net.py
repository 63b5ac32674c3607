from core.settings import Settings
from ui.shell.model_page import model_page

model_page(
    Settings(model="elastic-net", sample="sparse", strength=0.3, pair=(1, 2)),
    extra_views=("penalty", "overfitting"),
)

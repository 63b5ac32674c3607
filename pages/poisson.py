from core.settings import Settings
from ui.shell.model_page import model_page

# It starts from a curve that falls, so that there is a long way to bend.
model_page(
    Settings(model="poisson", sample="counts", size=60, learning_rate=0.02, start=(1.6, -0.6)),
    extra_views=("penalty", "overfitting"),
    hint="Click the contours to start somewhere else",
)

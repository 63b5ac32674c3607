from core.settings import Settings
from ui.shell.model_page import model_page

# Unscaled, as in the course: the narrow valley is the first thing worth seeing.
model_page(
    Settings(model="linear", sample="teaching", standardize=False),
    extra_views=("overfitting",),
    hint="Raise the learning rate into the red zone, and watch it blow up",
)

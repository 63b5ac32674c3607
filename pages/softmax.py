from core.settings import Settings
from ui.shell.model_page import model_page

# Bill length and depth: most other pairs of measurements separate a species, leaving no optimum.
model_page(
    Settings(model="softmax", sample="penguins", strength=0.001),
    extra_views=("penalty", "overfitting"),
    hint="Raise λ and watch the regions blur",
)

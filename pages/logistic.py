from core.settings import Settings
from ui.shell.model_page import model_page

# At zero there is no boundary, so it starts from a wrong one.
model_page(
    Settings(
        model="logistic",
        sample="penguins",
        target="sex",
        features=("bill depth (mm)", "body mass (g)"),
        learning_rate=1.5,
        start=(0.5, -2.5, 1.5),
    ),
    extra_views=("probability", "penalty", "overfitting", "convexity"),
    hint="Click the contours to start somewhere else",
)

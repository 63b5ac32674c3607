from core.settings import Settings
from ui.shell.model_page import model_page

# It starts just inside the deepest valley, so that a click nearby leads somewhere else.
model_page(
    Settings(
        model="curve",
        sample="wave",
        size=60,
        formula="a*sin(w*x)",
        start=(0.5, 2.2),
        learning_rate=0.15,
    ),
    hint="Click the contours higher up, and the run gets stuck",
)

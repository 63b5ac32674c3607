from core.settings import Settings
from ui.shell.model_page import model_page

# It starts from the least-squares weights: on so few rows, even features of pure noise have some.
model_page(
    Settings(
        model="lasso",
        sample="sparse",
        size=30,
        noise=0.6,
        strength=0.9,
        learning_rate=0.07,
        pair=(1, 2),
        start=(0.987, 2.59, -0.917, 3.34, -0.156, 0.462, 0.178, 0.708, 0.341),
    ),
    extra_views=("penalty", "overfitting"),
    hint="Raise λ until only one weight is left",
)

from core.settings import Settings
from ui.shell.model_page import model_page

# As the Lasso page, for comparison.
model_page(
    Settings(
        model="elastic-net",
        sample="sparse",
        size=30,
        noise=0.6,
        strength=1.1,
        l1_ratio=0.8,
        learning_rate=0.05,
        pair=(1, 2),
        start=(0.987, 2.59, -0.917, 3.34, -0.156, 0.462, 0.178, 0.708, 0.341),
    ),
    extra_views=("penalty", "overfitting"),
    hint="Drag the mix to see which penalty makes zeros",
)

from core.settings import Settings
from ui.shell.model_page import model_page

# It starts from the least-squares weights, which set look-alike features against each other.
model_page(
    Settings(
        model="elastic-net",
        sample="triplets",
        size=30,
        noise=0.6,
        strength=0.4,
        l1_ratio=0.8,
        learning_rate=0.1,
        pair=(1, 3),
        start=(1.4, -0.73, 0.6, 3.04, 2.96, -4.09, -1.43, 0.05, 0.25),
    ),
    extra_views=("penalty", "overfitting"),
    hint="Drag the mix to 1, which is Lasso: only one a and one b are kept",
)

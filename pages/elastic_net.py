from core.settings import Settings
from ui.shell.model_page import model_page

# It starts from the least-squares weights, which set look-alike features against each other.
model_page(
    Settings(
        model="elastic-net",
        sample="triplets",
        size=40,
        sample_seed=1,
        strength=0.3,
        l1_ratio=0.5,
        learning_rate=0.1,
        pair=(1, 2),
        start=(1.36, 7.33, -3.2, -1.32, 1.81, -0.366, -3.32, -0.237, 0.0082),
    ),
    extra_views=("penalty", "overfitting"),
    hint="Drag the mix to 1, which is Lasso: it keeps one of each trio",
)

from core.settings import Settings
from ui.shell.model_page import model_page

# It starts from the least-squares weights, which six collinear series have driven far apart.
model_page(
    Settings(
        model="ridge",
        sample="longley",
        strength=0.02,
        start=(65317.0, 157.0, -3450.0, -1830.0, -696.0, -344.0, 8430.0),
    ),
    extra_views=("penalty", "overfitting"),
    hint="Raise λ and watch the longest bars shrink",
)

from core.settings import Settings
from ui.shell.model_page import model_page

# At this λ the weight of x₂, the second axis, has just reached the corner.
model_page(
    Settings(model="lasso", sample="sparse", strength=0.6, pair=(1, 2)),
    extra_views=("penalty", "overfitting"),
)

from dataclasses import replace

from ui.shell.model_page import model_page
from ui.shell.openings import SPARSE

model_page(
    replace(SPARSE, model="lasso", strength=0.9, learning_rate=0.07),
    extra_views=("penalty", "overfitting"),
    hint="Raise λ until only one weight is left",
)

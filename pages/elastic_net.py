from dataclasses import replace

from ui.shell.model_page import model_page
from ui.shell.openings import SPARSE

model_page(
    replace(SPARSE, model="elastic-net", strength=1.1, l1_ratio=0.8, learning_rate=0.05),
    extra_views=("penalty", "overfitting"),
    hint="Drag the mix to see which penalty makes zeros",
)

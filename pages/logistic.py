from core.settings import Settings
from ui.shell.model_page import model_page

model_page(
    Settings(model="logistic", sample="challenger"),
    extra_views=("probability", "penalty", "overfitting", "convexity"),
)

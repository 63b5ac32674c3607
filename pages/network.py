from core.settings import Settings
from ui.shell.model_page import model_page

# It takes all its steps, so that the cost of going on too long can be seen on other settings.
model_page(
    Settings(
        model="network",
        sample="spiral",
        size=400,
        hidden=(8, 8),
        strength=0.0,
        solver="adam",
        early_stopping=False,
        steps=800,
    ),
    hint="Take away units until the spiral is too much for it",
)

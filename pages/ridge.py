from core.settings import Settings
from ui.shell.model_page import model_page

# It starts from the least-squares polynomial, which swings wildly between so few rows.
WIGGLY = (
    *(0.0585813, 2.29362, 6.37908, -5.48341, -55.4322, 9.60165),
    *(169.207, -10.0166, -210.235, 3.90044, 90.2032),
)

model_page(
    Settings(
        model="ridge",
        sample="sixteen",
        degree=10,
        strength=0.02,
        steps=2500,  # or a small λ would use all 10,000, and the slider would lag
        pair=(1, 3),
        start=WIGGLY,
    ),
    extra_views=("penalty", "overfitting"),
    hint="Drag λ to zero for the wiggles, and up to calm them",
)

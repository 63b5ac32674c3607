from core.settings import Settings
from ui.shell.race_page import race_page

# Descent zigzags, single rows jitter, momentum swings past the bottom, and Newton jumps.
ENTRANTS = [
    {"solver": "gd", "learning_rate": 0.54},
    {"solver": "sgd", "learning_rate": 0.07, "batch_size": 1},
    {"solver": "momentum", "learning_rate": 0.02, "beta": 0.93},
    {"solver": "newton"},
]
OPENING = Settings(sample="short", standardize=False, start=(-2.0, 0.0))

race_page(
    OPENING.changed({"entrants": ENTRANTS}), hint="Click the contours to start somewhere else"
)

from core.settings import Settings
from ui.shell.race_page import race_page

OPENING = [{"solver": "gd"}, {"solver": "sgd"}, {"solver": "momentum"}, {"solver": "newton"}]

race_page(Settings(sample="teaching", standardize=False).changed({"entrants": OPENING}))

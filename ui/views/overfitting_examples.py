"""Samples that overfit, each set up to show one topic of Overfitting."""

from core.diagnosis.verdict import Remedy
from ui.compute.experiment import Experiment
from ui.scene.wire import Json

_SPLIT = {"holdout": 0.3, "split_seed": 4, "sample_seed": 0}
_OF_NUMBERS = {"sample": "curve", "size": 30, "noise": 0.25, "degree": 13, "strength": 0.0}
_OF_NUMBERS_BY_TOPIC: dict[str, Json] = {
    "rows": {"size": 100, "degree": 9, "holdout": 0.0},
    "resamples": {"size": 28, "degree": 9, "holdout": 0.0},
    "stopping": {"size": 20, "noise": 0.4, "sample_seed": 5, "holdout": 0.4, "split_seed": 0},
}
_OF_CLASSES = {"sample": "moons", "size": 100, "noise": 0.3, "degree": 8, "strength": 1e-6}
_OF_CLASSES_BY_TOPIC: dict[str, Json] = {
    "rows": {"size": 280, "degree": 5, "strength": 1e-4, "holdout": 0.0},
    "resamples": {"degree": 6, "strength": 1e-4, "holdout": 0.0},
}


def offer_of_an_example(experiment: Experiment) -> Remedy | None:
    """It is not offered in place of the user's own table, or of itself."""
    settings, model = experiment.settings, experiment.model
    example = _SPLIT | _OF_NUMBERS
    if model.classifies:
        example |= _OF_CLASSES | _OF_CLASSES_BY_TOPIC.get(settings.topic, {})
    elif experiment.fit.problem.loss.has_link:  # a curve may not suit
        example |= {"sample": model.sample, "degree": 9}
    else:
        example |= _OF_NUMBERS_BY_TOPIC.get(settings.topic, {})
    is_shown = all(
        getattr(settings, name) == example[name] for name in ("sample", "size", "holdout")
    )
    return None if is_shown or settings.has_own_table else Remedy("Show an example", example)

"""What else must give way when a setting changes, or no longer fits the table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from core.design.logarithms import relogged_edits
from core.fitting.fit import model_on
from core.fitting.networks import network_of
from core.objective.conventions import convention
from core.objective.models import MODELS
from core.settings import DECLARED, FIELDS, Settings
from core.settings.effects import misfits
from core.settings.fields import BY_COEFFICIENT, SHARED_WITH_PINS, TERM_SETTINGS
from core.surfaces.surface import Surface
from core.wording import listing, quote
from data.samples import SAMPLES
from data.table import Table
from ui.compute.experiment import Experiment, Prepared

_USES = {
    "target": "target",
    "features": "feature",
    "categorical": "categories",
    "log": "logarithm",
    "interactions": "interaction",
    "baselines": "baseline",
}
_WORK = {"edits": "your edits to the points", "start": "the start", "pins": "the pinned runs"}


def _outdated_by(name: str, settings: Settings) -> tuple[str, ...]:
    usual = DECLARED[name].outdates
    if settings.surface or not MODELS[settings.model].is_curve:
        return usual
    if name == "standardize":  # a curve's start is in the user's units either way
        return tuple(stale for stale in usual if stale != "start")
    return BY_COEFFICIENT if name == "formula" else usual


def apply(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Make the changes, and reset the settings that they outdate."""
    changed = settings.changed(changes)
    sample = SAMPLES.get(changed.sample) if changed.sample != settings.sample else None
    if sample and sample.formula and "formula" not in changes:
        changed = replace(changed, formula=sample.formula)
    moved = [name for name in changes if getattr(changed, name) != getattr(settings, name)]
    outdated = {stale for name in moved for stale in _outdated_by(name, changed)} - set(changes)
    earlier = {name: getattr(settings, name) for name in SHARED_WITH_PINS if name in moved}
    if earlier and "pins" not in changes:
        changed = changed.changed({"pins": [earlier | dict(pin) for pin in changed.pins]})
    return reset(changed, *outdated)


def convert(
    before: Settings,
    after: Settings,
    wanted: Mapping[str, Any],
    prepare: Callable[[Settings], Prepared],
) -> Settings:
    """Convert the edited points or the penalty, so that they still mean what the user set."""
    if before.edits and _only_logarithms_differ(before, after):
        edits = relogged_edits(before.edits, prepare(before).unedited, prepare(after).unedited)
        return replace(after, edits=edits)
    if after.edits and after.positive != before.positive:
        old, new = prepare(before).unedited, prepare(replace(after, edits=())).unedited
        return replace(after, edits=old.relabelled(before.edits, new))
    # scikit-learn's alpha and C stay as typed when the rows or the mix change, so λ must move.
    is_typed = before.convention != "lambda" and "strength" not in wanted
    if is_typed and before.strength and after.strength and after.key("fit") != before.key("fit"):
        source, target = (
            convention(before.convention, Experiment(prepare(each), each).formulation.problem)
            for each in (before, after)
        )
        return replace(after, strength=target.to_strength(source.from_strength(after.strength)))
    return after


def _only_logarithms_differ(before: Settings, after: Settings) -> bool:
    """Whether the rows and columns are the same, apart from their logarithms."""
    alike = replace(after, log=before.log, interactions=before.interactions, edits=before.edits)
    return after.log != before.log and alike.key("dataset") == before.key("dataset")


def adds_terms(before: Settings, after: Settings) -> bool:
    return any({*getattr(after, name)} - {*getattr(before, name)} for name in TERM_SETTINGS)


def lost_work(before: Settings, after: Settings, names: Iterable[str] = _WORK) -> str:
    """What the user had made and no longer has, in words."""
    return listing(
        _WORK[name] for name in names if getattr(before, name) and not getattr(after, name)
    )


def notices_of_loss(before: Settings, after: Settings, wanted: Mapping[str, Any]) -> list[str]:
    """Say which edits and pins a change has removed, unless the user asked for that."""
    notices = []
    lost = lost_work(before, after, [name for name in ("edits", "pins") if name not in wanted])
    if lost and after.sample == before.sample:  # a table that is left keeps its own
        notices.append(
            f"These belonged to the earlier model, and are off: {lost}. "
            "Your browser's Back button restores them."
        )
    old, new = before.lettered_pins, after.lettered_pins
    replaced = [letter for letter, pin in old.items() if new.get(letter, pin) != pin]
    if replaced and "pins" in wanted:
        notices.append(f"Three pins are kept, so this run takes the place of {replaced[0]}.")
    return notices


def reset(settings: Settings, *names: str) -> Settings:
    defaults: dict[str, Any] = {name: FIELDS[name].default for name in names}
    return replace(settings, **defaults)


def fit_to_table(settings: Settings, table: Table) -> tuple[Settings, list[str]]:
    """Drop the choices that name a column which the table does not have."""
    found = {name: table.find(name) for names in settings.named_columns.values() for name in names}
    known = {name: column.name for name, column in found.items() if column}
    missing = [name for name in found if name not in known]
    features = settings.features and tuple(known[n] for n in settings.features if n in known)
    mended = replace(
        settings,
        target=known.get(settings.target or ""),
        features=(features or None) if missing else features,
        target_is_guessed=settings.target_is_guessed and settings.target in known,
        kept_features=tuple(known[name] for name in settings.kept_features if name in known),
        dropped_features=tuple(known[name] for name in settings.dropped_features if name in known),
        categorical=tuple(known[name] for name in settings.categorical if name in known),
        log=tuple(known[name] for name in settings.log if name in known),
        interactions=tuple(
            (known[a], known[b]) for a, b in settings.interactions if a in known and b in known
        ),
        baselines=tuple(
            (known[name], label) for name, label in settings.baselines if name in known
        ),
    )
    if not missing:
        return mended, []
    named = settings.named_columns | ({"target": ()} if settings.target_is_guessed else {})
    uses = {name: [use for key, use in _USES.items() if name in named[key]] for name in missing}
    lost = listing(f"{quote(name)} ({listing(used)})" for name, used in uses.items() if used)
    notice = f"This table has no column {lost}, so those choices no longer apply."
    mended = reset(mended, "start", "pair", "along", "pins", "edits", "probe")
    return mended, [notice] if lost else []


def fit_to_model(settings: Settings, source: Prepared | Surface) -> tuple[Settings, list[str]]:
    """Drop a start, a pair of axes or a chosen point that belongs to another model."""
    if isinstance(source, Surface):
        coefficients, features = source.start_length(settings), 0
    else:
        design, model = source.split.design, model_on(source.split.whole, settings)
        outputs = model.loss.for_classes(len(design.dataset.classes)).outputs
        features = design.dataset.width
        if settings.has_hidden_layers:
            coefficients = network_of(design, settings, outputs).size
        else:
            coefficients = len(model.predictor.of(design, outputs).names(design))
    names = misfits(settings, coefficients, features)
    notices = [
        f"The '{name}' setting does not fit this model, so the default is used." for name in names
    ]
    return reset(settings, *names), notices

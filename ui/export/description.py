"""What was fitted to which rows, in words, for someone who was not there."""

from core.design.dataset import Source
from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.fitting.report import Report
from core.objective.network import in_words
from core.wording import capitalized, count, figure, listing, name_lines, quote, quoted
from data.samples import SAMPLES
from ui.compute.experiment import Experiment
from ui.export.repeating import GivenAs, file_name

_WITHOUT_A_FILE = {
    "frame": "A DataFrame (its first row is line 2)",
    "arrays": "X and y (their first row is line 1)",
}
_PURE_PENALTIES = {0.0: "L2", 1.0: "L1"}
_MOST_NAMES = 40


def _table(experiment: Experiment, given_as: GivenAs) -> str:
    if sample := SAMPLES.get(experiment.settings.sample):
        return f"The lab's sample {quote(sample.title)}. {sample.credit}"
    name = _WITHOUT_A_FILE.get(given_as) or file_name(experiment.settings)
    return f"{name}, with {count(experiment.prepared.table_rows, 'row')} of data"


def _rows(experiment: Experiment) -> str:
    prepared, split = experiment.prepared, experiment.split
    parts = [f"{len(split.design.dataset):,} fitted"]
    if len(held := split.held_rows):
        parts.append(f"{len(held):,} held out at random ({name_lines(split.whole.lines[held])})")
    if lost := prepared.table_rows - len(prepared.unedited):
        parts.append(f"{lost:,} left out for missing values")
    return "; ".join(parts)


def _target(fit: Fit) -> str:
    name, classes = fit.dataset.target_label, fit.dataset.classes
    if fit.model.task == "two classes":
        return f"{name}: {quote(classes[1])} against {quote(classes[0])}"
    return f"{name}: {quoted(classes, _MOST_NAMES)}" if classes else name


def _name(source: Source) -> str:
    return source.name if source.categories else source.feature_names[0]


def _feature(source: Source, levels_seen: list[int]) -> str:
    if not source.categories:
        return _name(source)
    labels = count(len(levels_seen), "label")
    if 0 not in levels_seen:  # every row of the baseline is held out, as a note says
        return f"{source.name} ({labels})"
    return f"{source.name} ({labels}, compared with {quote(source.categories[0])})"


def _further_terms(fit: Fit) -> str:
    degree, names = fit.design.degree, list(map(_name, fit.dataset.sources))
    terms = [f"powers and products up to degree {degree}"] if degree > 1 else []
    terms += [f"{names[a]} × {names[b]}" for a, b in fit.dataset.interactions]
    return listing(terms, _MOST_NAMES)


def _layers(fit: Fit) -> str:
    if not fit.network:
        return "None" if fit.model.is_network else ""
    network = fit.network.predictor
    shape = f"{in_words(network.hidden)}, with {network.function.title}"
    return f"{capitalized(shape)}: {count(network.size, 'weight')} in all"


def _penalty(fit: Fit) -> str:
    penalty = fit.problem.penalty
    if not penalty.strength:
        return ""
    kind = _PURE_PENALTIES.get(penalty.l1_ratio, f"L1 and L2, mixed by {figure(penalty.l1_ratio)}")
    weights = "standardized weights" if fit.is_standardized else "weights in the table's units"
    return f"λ = {figure(penalty.strength, 6)} ({kind}), on the {weights}"


def _method(fit: Fit, result: Report, descent: Descent | None) -> str:
    if descent and fit.network:
        trace = descent.trace
        best = f", the best of {trace.tried:,} for the held-out rows" if trace.tried else ""
        return f"{descent.solver.title}, for {count(trace.length, 'step')}{best}."
    if descent:
        ending = "It converged." if result["status"] == "converged" else "It had not converged."
        return f"{descent.solver.title}, for {count(descent.trace.length, 'step')}. {ending}"
    if not fit.reference.exists:
        return "None, since there is no optimum" if fit.reference.is_certain else "None was run"
    is_exact = fit.reference.kind == "exact" and result["status"] == "converged"
    return "The exact solution" if is_exact else "The best solution that was found"


def facts(
    experiment: Experiment, result: Report, descent: Descent | None, given_as: GivenAs
) -> dict[str, str]:
    fit, delta = experiment.fit, result.get("delta")
    found = {
        "Table": _table(experiment, given_as),
        "Rows": _rows(experiment),
        "Target": _target(fit),
        "Features": listing(
            map(_feature, fit.dataset.sources, fit.dataset.levels_seen), _MOST_NAMES
        ),
        "Formula": fit.curve.formula.text if fit.curve else "",
        "Hidden layers": _layers(fit),
        "Further terms": _further_terms(fit),
        "Intercept": "" if fit.design.intercept else "None",
        "Loss": f"Huber's, straight beyond δ = {figure(delta, 6)}" if delta else "",
        "Penalty": _penalty(fit),
        "Method": _method(fit, result, descent),
    }
    return {name: fact for name, fact in found.items() if fact}


def about_other_columns(experiment: Experiment) -> list[str]:
    """The fit's own notes explain only those that the lab left out."""
    dataset = experiment.prepared.unedited
    explained = {dataset.target_name, *dataset.column_names, *dataset.unused}
    others = [name for name in experiment.prepared.table_names if name not in explained]
    return [f"Columns that are not in the fit: {quoted(others, _MOST_NAMES)}."] if others else []

"""The verdict on any run. The reference decides how much can be said."""

from core import progress
from core.curves.problem import CurveProblem
from core.diagnosis.curve_remedies import curve_verdicts
from core.diagnosis.exact import Diagnosis, excess
from core.diagnosis.network_verdicts import network_verdicts
from core.diagnosis.on_curves import CurveOutcome
from core.diagnosis.on_surfaces import SurfaceOutcome
from core.diagnosis.outcome import Outcome
from core.diagnosis.remedies import Cached, uncached
from core.diagnosis.verdict import Verdict
from core.fitting.descent import Descent, Subject
from core.fitting.fit import Fit
from core.settings import Settings
from core.surfaces.surface import Surface
from core.wording import count, figure


def outcome_of(run: Descent) -> Outcome:
    if isinstance(run.problem, CurveProblem):
        return CurveOutcome(run, run.problem)
    return SurfaceOutcome(run, run.problem) if isinstance(run.problem, Surface) else Outcome(run)


def verdicts(
    subject: Subject, settings: Settings, run: Descent, cached: Cached | None = uncached
) -> tuple[Verdict, Verdict]:
    """The verdict once the run has been seen to end, and the forecast before that.

    A remedy is tried out before it is offered, and `cached` may keep the trials. With None, the
    likeliest remedy is offered untried or, for a curve or a network, none is.
    """
    if isinstance(subject, Fit) and subject.network:
        return progress.finish(network_verdicts(subject, settings, run, tries=bool(cached)))
    if isinstance(subject, Fit) and subject.curve:
        return curve_verdicts(CurveOutcome(run, subject.curve), subject, settings, cached)
    if run.reference.kind == "earlier":
        steps, latest = count(run.trace.length, "step"), figure(run.trace.costs[-1], 4)
        verdict = Verdict("running", "Finding the optimum", f"after {steps} the cost is {latest}")
        return verdict, verdict
    if not (isinstance(subject, Fit) and run.reference.is_certain):
        return outcome_of(run).verdicts(settings)
    if run.is_running:
        latest = figure(run.trace.costs[-1], 4)
        cost = f"{excess(run)} its minimum" if run.reference.exists else latest
        steps = f"{run.trace.length:,} of at most {run.stopping.budget:,} steps"
        verdict = Verdict("running", "Still running", f"after {steps} the cost is {cost}")
        return verdict, verdict
    diagnosis = Diagnosis(subject, settings, cached or uncached)
    return diagnosis(run) if cached else diagnosis.at_a_glance(run), diagnosis.foresee(run)

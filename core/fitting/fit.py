"""From a dataset and settings to a problem and the reference for its runs."""

from dataclasses import dataclass, replace

import numpy as np

from core.curves.problem import CurveProblem
from core.design.dataset import Dataset
from core.design.design import Design, LostPower
from core.design.matrix import DesignMatrix
from core.design.terms import MAX_TERMS, expand
from core.errors import InputError, UnsuitedTarget
from core.exact.optimum import find_optimum
from core.fitting.curves import curve_problem
from core.fitting.inference import Uncertainty
from core.fitting.loss_settings import as_given, with_own_settings
from core.fitting.networks import network_problem
from core.fitting.search import best_found
from core.lazy import cached_property
from core.networks.problem import NetworkProblem
from core.networks.usual import usual_holdout
from core.numerics.arrays import Indices, Matrix, Vector
from core.objective.curvatures import Curvatures
from core.objective.linear import LinearProblem, linear_problem
from core.objective.models import CURVE_LOSSES, MODELS, Model
from core.objective.penalty import Penalty
from core.objective.predictor import Linear
from core.objective.problem import Problem
from core.objective.reference import Reference
from core.objective.strengths import default_strength
from core.settings import Settings
from core.wording import count, figure, name_lines, quote


def model_on(dataset: Dataset, settings: Settings) -> Model:
    """A network follows its target, and with no hidden layer it is the linear model itself."""
    model = MODELS[settings.model].with_classes(len(dataset.classes))
    return replace(model, predictor=Linear) if model.is_network and settings.hidden == () else model


def held_share(dataset: Dataset, settings: Settings) -> float:
    if settings.holdout is None and settings.has_hidden_layers:
        return usual_holdout(len(dataset.unedited or dataset))
    return settings.holdout or 0.0


@dataclass(frozen=True, eq=False)
class Split:
    """The design is built on the training rows alone, so scaling learns nothing from the rest."""

    whole: Dataset
    design: Design
    held_rows: Indices

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Split":
        held = dataset.held_out_rows(held_share(dataset, settings), settings.split_seed)
        training = dataset.take(np.delete(np.arange(len(dataset)), held)) if len(held) else dataset
        model = model_on(dataset, settings)
        _check_target(dataset, training, model)
        if dataset.formula:
            return cls(dataset, Design.of(training), held)
        intercept = settings.intercept or model.is_network
        return cls(dataset, Design.of(training, settings.degree, intercept), held)

    @cached_property
    def held_out(self) -> Design | None:
        if not len(self.held_rows):
            return None
        return Design.of(self.whole.take(self.held_rows), self.design.degree, self.design.intercept)


def _check_target(dataset: Dataset, training: Dataset, model: Model) -> None:
    loss, name = model.loss.for_classes(len(dataset.classes)), quote(dataset.target_label)
    if (is_refused := ~loss.accepts(dataset.target)).any():
        lines = dataset.lines[is_refused]
        where = f" ({name_lines(lines)})" if lines.all() else ""
        raise UnsuitedTarget(
            f"Column {name} holds {figure(dataset.target[is_refused][0], 6)}{where}, and "
            f"{model.title} predicts {loss.targets}. Choose another target, or another model."
        )
    with np.errstate(divide="ignore", over="ignore"):
        if loss.has_link and not np.isfinite(loss.link(training.target.mean(keepdims=True))):
            raise UnsuitedTarget(
                f"Column {name} has only one value, {figure(training.target[0])}, which "
                f"{model.title} can approach but never reach. Choose another target."
            )


@dataclass(frozen=True, eq=False)
class Formulation:
    """A model's problem on one design, not yet solved."""

    model: Model
    problem: Problem
    chose_strength: bool = False
    chose_scale: bool = False  # of the loss

    @staticmethod
    def of(design: Design, settings: Settings, held_out: Design | None = None) -> "Formulation":
        """Only a network looks at the held-out rows, to know when to stop."""
        model = model_on(design.dataset, settings)
        if model.is_curve:
            curve = curve_problem(design, CURVE_LOSSES[settings.loss](), settings)
            return Formulation(model, curve, chose_scale=not as_given(curve.loss, settings))
        usual = model.loss.for_classes(len(design.dataset.classes))
        if model.is_network and not model.is_linear:
            network = network_problem(design, held_out, usual, settings)
            return Formulation(model, network, chose_strength=settings.strength is None)
        if usual.outputs * len(design.terms) > MAX_TERMS:
            raise InputError(
                f"{usual.outputs} classes × {len(design.terms):,} terms is past the limit of "
                f"{MAX_TERMS:,} weights. Choose fewer features or a lower degree."
            )
        loss = with_own_settings(usual, design, settings)
        chose_scale = loss != usual and not as_given(loss, settings)
        l1_ratio = model.l1_ratio
        if model.mixes and settings.l1_ratio is not None:
            l1_ratio = settings.l1_ratio
        strength = 0.0 if model.penalty == "never" else settings.strength or 0.0
        if not model.is_linear:
            predictor = model.predictor.of(design, loss.outputs)
            penalty = Penalty(strength, l1_ratio, np.ones(len(predictor.names(design))))
            return Formulation(model, Problem(design.as_read, predictor, loss, penalty))

        if chose_strength := model.penalty == "always" and settings.strength is None:
            basis = design.basis(settings.standardize, drop_redundant=False)
            strength = default_strength(linear_problem(basis, loss, 0.0, l1_ratio))
        # A penalty settles how redundant columns share their weight; without one, nothing does.
        basis = design.basis(settings.standardize, drop_redundant=not strength)
        problem = linear_problem(basis, loss, strength, l1_ratio)
        return Formulation(model, problem, chose_strength, chose_scale)

    def solved(self, near: "Fit | None" = None) -> "Fit":
        """A `near` fit, such as the one before λ moved, saves time and changes nothing."""
        if curve := self.curve:
            return Fit(self.model, curve, chose_scale=self.chose_scale, reference=curve.reference)
        if network := self.network:
            return Fit(self.model, network, self.chose_strength, reference=network.reference)
        if not self.is_linear:
            return Fit(self.model, self.problem, reference=best_found(self.problem))
        guess = None
        is_alike = near and near.model == self.model and near.design is self.design
        if near and is_alike and near.reference.exists:
            coefficients = near.spread_out(near.reference.coefficients, 0.0)[self.places]
            guess = self.linear.standardized.from_user(coefficients)
        chosen = self.chose_strength, self.chose_scale
        return Fit(self.model, self.problem, *chosen, reference=find_optimum(self.linear, guess))

    def provisional(self, near: "Fit") -> "Fit | None":
        """A stand-in that takes no time, if `near` differs only in λ. Its runs are real, but their
        default rate may not be the last word."""
        new, old = self.problem, near.problem
        if not (self.is_linear and near.reference.exists):
            return None
        if (near.model, old.basis, old.loss) != (self.model, new.basis, new.loss):
            return None
        theta, coefficients = near.reference.theta, near.reference.coefficients
        cost = near.reference.cost + float(new.penalty.value(theta) - old.penalty.value(theta))
        return Fit(
            self.model,
            new,
            reference=Reference("earlier", theta, coefficients, cost, "running"),
            known_curvatures=near.curvatures.under_another_penalty(old, new),
        )

    @property
    def is_linear(self) -> bool:
        return self.model.is_linear

    @property
    def linear(self) -> LinearProblem:
        """The problem, for what is offered only where the predictor is linear."""
        assert isinstance(self.problem, LinearProblem)
        return self.problem

    @property
    def curve(self) -> CurveProblem | None:
        """The problem, if it is that of a typed formula."""
        return self.problem if isinstance(self.problem, CurveProblem) else None

    @property
    def network(self) -> NetworkProblem | None:
        """The problem, if it has hidden layers."""
        return self.problem if isinstance(self.problem, NetworkProblem) else None

    @property
    def is_standardized(self) -> bool:
        return self.problem.is_standardized

    @property
    def lost_power(self) -> LostPower | None:
        """A penalty keeps every term, however alike they are."""
        return self.design.lost_power if self.problem.basis.drops_redundant else None

    @property
    def repeats_a_lower_degree(self) -> bool:
        """Whether rounding has taken every term of the highest degree."""
        kept = (self.design.terms[term] for term in self.problem.basis.kept)
        return bool(self.lost_power) and max(map(len, kept)) < self.design.degree

    @property
    def design(self) -> Design:
        return self.problem.design

    @property
    def dataset(self) -> Dataset:
        return self.design.dataset

    @property
    def places(self) -> Indices:
        return self.problem.places

    @cached_property
    def coefficient_names(self) -> list[str]:
        """These include the coefficients that were left out of the fit."""
        return self.problem.predictor.names(self.design)

    @cached_property
    def parameter_names(self) -> list[str]:
        return [self.coefficient_names[place] for place in self.places]

    def spread_out(self, values: Vector, filler: float) -> Vector:
        """One value for each coefficient, from one for each parameter."""
        full = np.full((*values.shape[:-1], len(self.coefficient_names)), filler)
        full[..., self.places] = values
        return full

    def starts(self, settings: Settings) -> Matrix:
        problem, wanted = self.problem, len(self.coefficient_names)
        if settings.start is not None:
            if len(settings.start) != wanted:
                has = f"the model has {wanted} coefficients"
                if self.curve:
                    has = f"the formula needs {wanted}: {', '.join(self.coefficient_names)}"
                raise InputError(f"The start has {count(len(settings.start), 'value')}, but {has}.")
            return problem.from_start(np.array([settings.start])[:, self.places])
        if self.network:
            return self.network.predictor.drawn(settings.init, settings.seed)[None]
        if not settings.random_start:
            return problem.usual_start[None]
        # Each parameter moves the scores by about as much as they vary, whatever its units.
        spread = 1.0 if self.model.classifies else problem.target_scale
        draws = np.random.default_rng(settings.seed).normal(size=problem.size)
        start = problem.origin + spread * draws / problem.term_sizes
        return np.array([[float(f"{value:.3g}") for value in start]])


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Formulation):
    reference: Reference
    known_curvatures: Curvatures | None = None

    @staticmethod
    def of(design: Design, settings: Settings, held_out: Design | None = None) -> "Fit":
        return Formulation.of(design, settings, held_out).solved().preferring_start(settings)

    def preferring_start(self, settings: Settings) -> "Fit":
        """Of a curve's equally good fits, the user gets the one that their start leads to."""
        if not (self.curve and settings.start):
            return self
        curve = self.curve.preferring(self.curve.to_user(self.starts(settings)[0]))
        return (
            self if curve is self.curve else replace(self, problem=curve, reference=curve.reference)
        )

    @cached_property
    def curvatures(self) -> Curvatures:
        if self.known_curvatures:
            return self.known_curvatures
        if self.network:
            return self.network.curvatures
        return Curvatures.around(self.problem, self.reference.theta, self.reference.hessian)

    @cached_property
    def uncertainty(self) -> Uncertainty | None:
        if self.curve:
            return Uncertainty.of_a_curve(self.curve)
        return Uncertainty.of(self.linear, self.reference) if self.is_linear else None

    def scores(self, theta: Vector, features: Matrix) -> Vector:
        """z for any rows given in the user's units."""
        return self.problem.scores_on(theta, DesignMatrix(expand(features, self.design.terms).T))

"""From a dataset and settings to a problem and its exact solution."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from core.design.dataset import Dataset
from core.design.design import Design
from core.design.matrix import DesignMatrix
from core.design.terms import MAX_TERMS, expand
from core.errors import InputError
from core.exact.optimum import Optimum, find_optimum
from core.fitting.loss_settings import own_settings, with_own_settings
from core.lazy import cached_property
from core.numerics.arrays import Indices, Matrix, Vector
from core.objective.curvatures import Curvatures
from core.objective.models import MODELS, Model
from core.objective.problem import Problem
from core.objective.strengths import default_strength
from core.settings import Settings
from core.wording import figure, quote, quoted

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Split:
    """The design is built on the training rows alone, so scaling learns nothing from the rest."""

    whole: Dataset
    design: Design
    held_rows: Indices

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Split":
        held = dataset.held_out_rows(settings.holdout, settings.split_seed)
        training = dataset.take(np.delete(np.arange(len(dataset)), held)) if len(held) else dataset
        return cls(dataset, Design.of(training, settings.degree, settings.intercept), held)

    @cached_property
    def held_out(self) -> Design | None:
        if not len(self.held_rows):
            return None
        return Design.of(self.whole.take(self.held_rows), self.design.degree, self.design.intercept)


@dataclass(frozen=True, eq=False)
class Formulation:
    """A problem with the names of its parameters, not yet solved."""

    model: Model
    problem: Problem
    chose_strength: bool
    chose_scale: bool  # of the loss

    @staticmethod
    def of(design: Design, settings: Settings) -> "Formulation":
        model = MODELS[settings.model]
        loss = model.loss.for_classes(len(design.dataset.classes))
        if loss.outputs * len(design.terms) > MAX_TERMS:
            raise InputError(
                f"{loss.outputs} classes × {len(design.terms):,} terms is past the limit of "
                f"{MAX_TERMS:,} weights. Choose fewer features or a lower degree."
            )
        usual, loss = loss, with_own_settings(loss, design, settings)
        l1_ratio = model.l1_ratio
        if model.mixes and settings.l1_ratio is not None:
            l1_ratio = settings.l1_ratio
        strength = 0.0 if model.penalty == "never" else settings.strength or 0.0
        if chose_strength := model.penalty == "always" and settings.strength is None:
            basis = design.basis(settings.standardize, drop_redundant=False)
            strength = default_strength(Problem.of(basis, loss, 0.0, l1_ratio))
        # A penalty settles how redundant columns share their weight; without one, nothing does.
        basis = design.basis(settings.standardize, drop_redundant=not strength)
        problem = Problem.of(basis, loss, strength, l1_ratio)
        chose_scale = loss != usual and any(
            getattr(settings, name) is None for name in own_settings(loss)
        )
        return Formulation(model, problem, chose_strength, chose_scale)

    def solved(self, near: "Fit | None" = None) -> "Fit":
        """A `near` fit, such as the one before λ moved, saves time and changes nothing."""
        problem, guess = self.problem, None
        if near and near.model is self.model and near.design is self.design and near.optimum.exists:
            coefficients = near.spread_out(near.optimum.coefficients, 0.0)[self.places]
            guess = problem.basis.standardized.from_user(coefficients)
        optimum = find_optimum(problem, guess)
        return Fit(self.model, problem, self.chose_strength, self.chose_scale, optimum)

    @property
    def design(self) -> Design:
        return self.problem.basis.design

    @property
    def dataset(self) -> Dataset:
        return self.design.dataset

    @cached_property
    def places(self) -> Indices:
        """Where each parameter stands among all the coefficients, those left out included."""
        offsets = len(self.design.names) * np.arange(self.problem.loss.outputs)
        return (offsets[:, None] + self.problem.basis.places).ravel()

    @property
    def coefficient_count(self) -> int:
        return len(self.design.names) * self.problem.loss.outputs

    def spread_out(self, values: Vector, filler: float) -> Vector:
        """One value for each coefficient, from one for each parameter."""
        full = np.full((*values.shape[:-1], self.coefficient_count), filler)
        full[..., self.places] = values
        return full

    @cached_property
    def parameter_names(self) -> list[str]:
        names = [self.design.names[place] for place in self.problem.basis.places]
        if self.problem.loss.outputs == 1:
            return names
        return [f"{label}: {name}" for label in self.dataset.classes for name in names]


@dataclass(frozen=True, eq=False)
class Fit(Formulation):
    optimum: Optimum

    @classmethod
    def of(cls, design: Design, settings: Settings) -> "Fit":
        return Formulation.of(design, settings).solved()

    @cached_property
    def curvatures(self) -> Curvatures:
        return Curvatures.around(self.problem, self.optimum.theta, self.optimum.hessian)

    @cached_property
    def _known(self) -> dict[Hashable, Any]:
        return {}

    def once(self, name: Hashable, work_out: Callable[[], T]) -> T:
        """For what follows from this fit, and so need not be found again for each run on it."""
        if name not in self._known:
            self._known[name] = work_out()
        found: T = self._known[name]
        return found

    def scores(self, theta: Vector, features: Matrix) -> Vector:
        """z for any rows given in the user's units."""
        return self.scores_on(theta, DesignMatrix(expand(features, self.design.terms).T))

    def scores_on(self, theta: Vector, columns: DesignMatrix) -> Vector:
        parts = [
            self.problem.scores(theta, self.problem.basis.transform(columns.take(block)))
            for block in columns.blocks(columns.width)
        ]
        return np.concatenate(parts, axis=-1)

    @cached_property
    def separating_terms(self) -> list[str]:
        """Terms on which, each taken alone, two classes do not overlap."""
        if len(self.dataset.classes) != 2 or not self.design.intercept:
            return []
        names, is_positive = [], self.dataset.target == 1
        for term in self.design.informative:
            column = self.design.columns.line(term)
            yes, no = column[is_positive], column[~is_positive]
            if yes.min() >= no.max() or no.min() >= yes.max():
                names.append(self.design.names[1 + term])
        return names

    @cached_property
    def notes(self) -> list[str]:
        design, notes = self.design, []
        names = np.array(design.names[design.intercept :], dtype=object)
        if constant := list(np.delete(names, design.informative)):
            notes.append(f"Left out as constant, with nothing to learn from: {quoted(constant)}.")
        if redundant := list(names[np.setdiff1d(design.informative, self.problem.basis.kept)]):
            notes.append(self._account_of(redundant))
        elif self.problem.penalty.l1_ratio == 1 and len(design.independent) < len(
            design.informative
        ):
            notes.append(
                "Some terms are combinations of others, so other weights may fit just as well. "
                "Elastic net has a single answer."
            )
        if not design.intercept and any(self.dataset.is_indicator):
            notes.append(
                "Without an intercept, baseline labels have no level of their own: it is 0."
            )
        if not (self.model.classifies or design.holds_a_constant):
            notes.append(
                "Without an intercept, R² is measured against zero and not against the mean, so "
                "it cannot be compared with the R² of a fit that has one."
            )
        if self.chose_strength:
            notes.append(f"λ = {figure(self.problem.penalty.strength)} was chosen from the data.")
        for name, value in own_settings(self.problem.loss).items() if self.chose_scale else ():
            notes.append(f"{name} = {figure(value)} was chosen from the data.")
        if not self.optimum.exists:
            notes.append(
                "The classes are separable: larger weights always fit better, so there is no "
                f"optimum. {self._way_to_an_optimum}"
            )
        elif self.optimum.status == "stopped":
            notes.append(
                "The optimum could not be pinned down to full precision: the classes are almost "
                "separable, the terms almost redundant, or a value lies extremely far from the "
                "rest. Look for such a value, centre the features, or raise λ."
            )
        return notes

    @property
    def _way_to_an_optimum(self) -> str:
        if giveaway := self.dataset.giveaway:
            return f"Leave out {quote(giveaway)}, which gives the target away."
        terms = f": {quoted(self.separating_terms)}" if self.separating_terms else ""
        return f"Add a penalty (λ above 0), or leave out the feature that separates them{terms}."

    def _account_of(self, redundant: list[str]) -> str:
        if self.problem.basis.size >= len(self.dataset):
            return (
                f"There are more terms than the {len(self.dataset)} rows can settle, so many fits "
                f"are perfect. This one leaves out {quoted(redundant)}. Use Ridge or Lasso, or "
                "fewer features."
            )
        hint = " Centring a feature lets higher powers in." if self.design.degree > 1 else ""
        return (
            f"Left out as redundant, being a combination of earlier terms: {quoted(redundant)}. "
            f"The fit is the same without. Ridge would share the weight among them.{hint}"
        )

"""The models on offer: a loss, a predictor, and which penalty goes with them."""

from dataclasses import dataclass, replace
from typing import Literal

from core.losses.base import Loss, Task
from core.losses.cross_entropy import CrossEntropy
from core.losses.huber import Huber
from core.losses.log_loss import LogLoss
from core.losses.poisson import Poisson
from core.losses.squared import Squared
from core.objective.curve import Curve
from core.objective.network import Network
from core.objective.predictor import Linear, Predictor


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    loss: type[Loss]
    l1_ratio: float = 0.0  # the default, and the only value unless the model mixes
    mixes: bool = True
    penalty: Literal["never", "optional", "always"] = "optional"
    predictor: type[Predictor] = Linear
    sample: str = "teaching"  # a table that it can fit
    page: str = ""  # if its address is not its name

    @property
    def address(self) -> str:
        return self.page or self.name

    @property
    def is_linear(self) -> bool:
        return self.predictor is Linear

    @property
    def is_curve(self) -> bool:
        return self.predictor is Curve

    @property
    def is_network(self) -> bool:
        """With no hidden layer it is linear as well."""
        return self.name == "network"

    def with_classes(self, count: int) -> "Model":
        """A network takes the loss that its target calls for. A number has no classes."""
        if not (self.is_network and count):
            return self
        return replace(self, loss=LogLoss if count == 2 else CrossEntropy)

    @property
    def task(self) -> Task:
        return self.loss.task

    @property
    def classifies(self) -> bool:
        return self.loss.classifies()


CURVE_LOSSES: dict[str, type[Loss]] = {"squared": Squared, "huber": Huber}
MODELS = {
    model.name: model
    for model in (
        Model("linear", "Linear regression", Squared, mixes=False, penalty="never"),
        Model("ridge", "Ridge regression", Squared, mixes=False, penalty="always"),
        Model("lasso", "Lasso", Squared, l1_ratio=1.0, mixes=False, penalty="always"),
        Model("elastic-net", "Elastic net", Squared, l1_ratio=0.5, penalty="always"),
        Model("huber", "Robust regression", Huber, page="robust"),
        Model("poisson", "Poisson regression", Poisson, sample="counts"),
        Model(
            "curve",
            "Curve fit",
            Squared,
            mixes=False,
            penalty="never",
            predictor=Curve,
            sample="wave",
        ),
        Model("logistic", "Logistic regression", LogLoss, sample="challenger"),
        Model("softmax", "Softmax regression", CrossEntropy, sample="penguins"),
        Model("network", "Neural network", Squared, predictor=Network, sample="spiral"),
    )
}

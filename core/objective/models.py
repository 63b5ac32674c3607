"""The models on offer: a loss, and which penalty goes with it."""

from dataclasses import dataclass
from typing import Literal

from core.losses.base import Loss, Task
from core.losses.cross_entropy import CrossEntropy
from core.losses.huber import Huber
from core.losses.log_loss import LogLoss
from core.losses.squared import Squared


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    loss: type[Loss]
    l1_ratio: float = 0.0  # the default, and the only value unless the model mixes
    mixes: bool = False
    penalty: Literal["never", "optional", "always"] = "always"
    page: str = ""  # if its address is not its name

    @property
    def address(self) -> str:
        return self.page or self.name

    @property
    def task(self) -> Task:
        return self.loss.task

    @property
    def classifies(self) -> bool:
        return self.loss.classifies()


MODELS = {
    model.name: model
    for model in (
        Model("linear", "Linear regression", Squared, penalty="never"),
        Model("ridge", "Ridge regression", Squared),
        Model("lasso", "Lasso", Squared, l1_ratio=1.0),
        Model("elastic-net", "Elastic net", Squared, l1_ratio=0.5, mixes=True),
        Model("huber", "Robust regression", Huber, mixes=True, penalty="optional", page="robust"),
        Model("logistic", "Logistic regression", LogLoss, mixes=True, penalty="optional"),
        Model("softmax", "Softmax regression", CrossEntropy, mixes=True, penalty="optional"),
    )
}

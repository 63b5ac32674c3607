"""The models on offer: a loss, and which penalty goes with it."""

from dataclasses import dataclass
from typing import Literal

from core.losses import CrossEntropy, LogLoss, Loss, Squared

Task = Literal["number", "two classes", "many classes"]


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    task: Task
    l1_ratio: float = 0.0  # the default, and the only value unless the model mixes
    mixes: bool = False
    penalty: Literal["never", "optional", "always"] = "always"

    @property
    def classifies(self) -> bool:
        return self.task != "number"

    def loss(self, classes: int) -> Loss:
        if self.task == "many classes":
            return CrossEntropy(classes)
        return LogLoss() if self.classifies else Squared()


MODELS = {
    model.name: model
    for model in (
        Model("linear", "Linear regression", "number", penalty="never"),
        Model("ridge", "Ridge regression", "number"),
        Model("lasso", "Lasso", "number", l1_ratio=1.0),
        Model("elastic-net", "Elastic net", "number", l1_ratio=0.5, mixes=True),
        Model("logistic", "Logistic regression", "two classes", mixes=True, penalty="optional"),
        Model("softmax", "Softmax regression", "many classes", mixes=True, penalty="optional"),
    )
}

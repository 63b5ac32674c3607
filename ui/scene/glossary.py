"""The terms of art, each defined once. The browser marks them wherever the lab's text uses one."""

import re

from ui.scene.wire import part

# By a regular expression for the term. It matches whole words in any case, and the first wins.
DEFINITIONS = {
    "θ": "θ (theta) is the list of numbers being adjusted, such as a line's intercept and slope.",
    "costs?": "The cost is one number for how badly the model fits the data; lower is better.",
    "gradient descent": (
        "Gradient descent lowers the cost by taking one small step downhill after another."
    ),
    "gradient noise": (
        "Gradient noise is a random error added to each slope, as a small batch of rows would add."
    ),
    "gradients?": "The gradient says which way the cost rises fastest from here, and how steeply.",
    "α|learning rate": (
        "The learning rate α (alpha) sets the size of a step, which is α times the gradient."
    ),
    "standardiz(?:e|ed|ing)|rescal(?:e|ed|ing)": (
        "To standardize is to rescale each feature to a mean of 0 and a spread of 1, which "
        "usually speeds up descent."
    ),
    "condition number": (
        "The condition number says how narrow the cost's valley is: 1 is a round bowl, and the "
        "larger it is, the slower descent goes."
    ),
    "λ|regularization": (
        "Regularization, λ (lambda), is the strength of the penalty: the larger it is, the more "
        "the weights shrink and the simpler the fit."
    ),
    "penalty": "A penalty is an extra cost for large weights, which keeps a model simple.",
    "weights?": "A weight is the number that a feature is multiplied by in a prediction.",
    "held[ -]out": (
        "Held-out rows are kept out of the fit, to test how well it predicts rows it has not seen."
    ),
    "optimum": "The optimum is the best fit there is: the point where the cost is least.",
    "converge[sd]?": "A run has converged when it has reached the optimum and stopped moving.",
    "diverge[sd]?": "A run diverges when each step makes the cost larger, without end.",
    "cross-validat(?:ed|ion)": (
        "Cross-validation fits on most of the rows and tests on the rest, taking turns."
    ),
    "overfit(?:s|ting)?": (
        "A model overfits when it follows the noise in its own rows, and so predicts others badly."
    ),
    "underfit(?:s|ting)?": "A model underfits when it is too simple to follow the real pattern.",
    "bias": "Bias is the error that comes from a model too stiff to follow the real pattern.",
    "variance inflation": (
        "Variance inflation is how many times less certain a weight is, in variance, because its "
        "feature follows from the others."
    ),
    "robust (?:standard )?errors?": (
        "A robust error is a standard error that holds even if some rows scatter more than others."
    ),
    "variance": "A model's variance is how much its fit changes from one set of rows to another.",
    "resamples?": "A resample is a table of the same size, drawn from the rows with repeats.",
    "polynomial degree": "The degree is the highest power of a feature: 1 is a line, 2 a parabola.",
    "β|momentum": "Momentum β (beta) is the share of the last step that is carried into the next.",
    "batch size": "The batch size is how many rows a step looks at; fewer is cheaper but noisier.",
    "mix, L2 to L1": (
        "The mix runs from Ridge's penalty at 0, which shrinks weights, to Lasso's at 1, which "
        "sets some to zero."
    ),
    "δ|wild beyond": "A row missed by more than δ (delta) counts as wild, and pulls no harder.",
    "local minimum": "A local minimum is lower than all around it, but not the lowest of all.",
    "saddle": "A saddle is a level spot where the ground rises one way and falls another.",
    "log-odds": "Log-odds put a probability p on an endless scale: the logarithm of p / (1 − p).",
    "safe bound": "Below the safe bound a run is sure to settle; above it, it may or may not.",
    "convex": "A convex cost is one bowl, with no second dip for descent to get stuck in.",
    "residuals?": "A residual is one row's actual value less its prediction.",
    "exact fit": "The exact fit is the best one, worked out directly and not step by step.",
    "folds?": "A fold is one of the parts that the rows are split into, each tested in its turn.",
    "log-loss": "Log-loss is a cost for probabilities: it is large when a confident one is wrong.",
    "loss": "The loss is the error of one row; the cost is its average, plus any penalty.",
    "R²": (
        "R² is the share of the target's variation that the fit explains: 1 is all, 0 is none, and "
        "below 0 the squared misses are larger than the plain average's."
    ),
    "RMSE": "RMSE, the root mean squared error, is a typical miss, in the target's own units.",
    r"standard errors?|Std\. error": (
        "A standard error says how much a figure would vary from one sample of rows to another."
    ),
    "p-values?": (
        "A p-value is the chance of a coefficient this far from zero if its true value were zero."
    ),
    "accuracy": "Accuracy is the share of all rows that are put in the right class.",
    "(?<!full )precision": "Precision is the share of the rows called positive that really are.",
    "recall": "Recall is the share of the positive rows that the model finds.",
    "threshold": "The threshold is the probability from which a row is called positive.",
    "sigmoid": "The sigmoid is the S-shaped curve that turns any score into a probability.",
    "mean squared error": "The mean squared error is the average of the squares of the misses.",
    "least squares": "Least squares is the ordinary fit, which makes the squared misses smallest.",
    "Huber": "Huber's loss squares a small miss, but grows only steadily with a large one.",
    "tangent": "The tangent is the straight line that has the curve's slope at one point.",
    "stochastic descent": (
        "Stochastic descent takes each step from a few rows only, so it is cheap but jittery."
    ),
    "Gauss–Newton": (
        "Gauss–Newton treats the model as a straight one for a moment, and jumps to that best fit."
    ),
    "Levenberg–Marquardt": (
        "Levenberg–Marquardt is Gauss–Newton with damping. Most programs fit curves with it."
    ),
    "Newton": (
        "Newton's method also measures how the cost curves: it needs few steps, each more work."
    ),
    "best (?:fit )?found": (
        "The best found is the lowest cost that a search from many starts reached. A curve has no "
        "formula for its best fit, so a better one cannot be ruled out."
    ),
    "plateau": "A plateau is ground so level that there is next to no slope to follow.",
    "damping": "Damping shortens a step and turns it towards the gradient, for safety.",
    "passes over the data": "A pass reads every row once, so passes measure the work done.",
    "slice": "A slice shows the cost along two of the parameters, with all the others held still.",
}
# On a network's page these come first, since some of the words mean something else there.
OF_NETWORKS = {
    "hidden layers?": "A hidden layer is a set of units between the inputs and the output.",
    "activation": (
        "The activation is the bend that a unit puts on its sum. Without one, any number of "
        "layers is still a linear model."
    ),
    "bias(?:es)?": "A unit's bias is the number that it adds to its weighted inputs.",
    "δ": "δ (delta) is the slope of one row's loss in a unit's sum.",
    "ReLU": "ReLU passes on a positive sum as it is, and gives 0 for a negative one.",
    "tanh": "tanh is an S-shaped curve that turns any sum into a value between −1 and 1.",
    "dead": "A ReLU unit is dead when it gives 0 for every row: nothing then changes its weights.",
    "saturated?": "A unit is saturated when its sum is so large that the activation is flat there.",
    "seeds?": "The seed is the number that picks the random starting weights and the batches.",
    "Adam": "Adam is gradient descent with momentum, and with its own step size for each weight.",
    "slice": "A slice shows the cost over one flat plane among the many directions of the weights.",
}
ABOUT_A_NETWORK = (
    "This is the cost J, over m rows with targets y. Each unit multiplies its inputs x by weights "
    "w, adds a bias b and applies the activation. The last layer's sum is the score z."
)
ABOUT_THE_FORMULA = (
    "This is the cost J. There are m rows, and Σ means a sum; y is a row's target, and θᵀx is "
    "its features, each multiplied by its weight and added up."
)
ABOUT_A_CURVE = (
    "This is your formula as it was read: slanted letters are fitted, and upright names are "
    "columns. The cost J compares its prediction ŷ with the target y, over all m rows."
)
GLOSSARY = part(list(DEFINITIONS.items()))
GLOSSARY_OF_NETWORKS = part([*OF_NETWORKS.items(), *DEFINITIONS.items()])


def define(term: str) -> str:
    """For a control's help text."""
    return next(
        text for pattern, text in (OF_NETWORKS | DEFINITIONS).items() if re.fullmatch(pattern, term)
    )

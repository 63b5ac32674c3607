"""Scripts for a typed curve. Its code is written from the parsed formula, never from its text."""

import ast
import keyword
from collections.abc import Sequence

from core.curves.problem import CurveProblem
from core.fitting.descent import Descent
from core.formulas.curve import CurveFormula
from core.formulas.tree import UFUNCS
from core.solvers.gradient_descent import GradientDescent
from ui.export.loss_code import literal, loss_code
from ui.export.numpy_script import scheduled_rate, solver_code

_OPERATORS = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "/": ast.Div, "^": ast.Pow}
_TAKEN = ("x", "np", "each", "parts")

_FUNCTIONS = '''\
formula = {text!r}
x = {x}
np.seterr(all="ignore")  # a slope may be 0 × ∞, where its limit is 0


def curve(x, {parameters}):
    return {curve}


def slopes(x, {parameters}):
    """Of the curve at each row, along each parameter."""
    parts = [
{slopes}    ]
    return np.nan_to_num(np.column_stack([part + 0 * {first} for part in parts]))
'''
_SCIPY = """\
# The best fit that was found, as the start for SciPy.
from scipy.optimize import curve_fit

p0 = {best!r}
best, covariance = curve_fit(curve, x, y, p0=p0, jac=slopes, gtol=1e-10{robust})
{printing}
"""
_NO_BEST = """\
# Larger values always fit at least as well, so curve_fit would only go on until it gave up.
best = p0 = {best!r}
for name, value in zip(names, best):
    print(name, value)
"""
_WITH_ERRORS = """\
for name, value, error in zip(names, best, np.sqrt(np.diag(covariance))):
    print(name, value, "+/-", error)"""
_WITHOUT_ERRORS = """\
for name, value in zip(names, best):  # the usual standard errors do not hold for this fit
    print(name, value)"""
_RUN = """\
# Curve fit, by {solver}. The parameters are theta * scales.
scales = {scales}

# The loss of a row whose prediction is z, and its derivatives in z.
{loss}

{loop}

print("cost after {steps} steps:", cost)
for name, value in zip(names, theta * scales):
    print(name, value)
"""
_PLAIN_DESCENT = """\
theta = {start}
for step in range({steps}):
    alpha = {rate}
    errors = slope(curve(x, *theta * scales), y)
    gradient = errors @ slopes(x, *theta * scales) * scales / len(y)
    theta = theta - alpha * gradient
cost = value(curve(x, *theta * scales), y).mean()"""
_PROBLEM = """\
    def cost(self, theta):
        return value(curve(x, *theta * scales), y).mean()

    def batch_gradient(self, theta, rows):
        errors = slope(curve(x[..., rows], *theta * scales), y[rows])
        return errors @ slopes(x[..., rows], *theta * scales) * scales / len(errors)

    def gauss_newton(self, theta):
        z, jacobian = curve(x, *theta * scales), slopes(x, *theta * scales) * scales
        return jacobian.T * np.where(z == y, 1, slope(z, y) / (z - y)) @ jacobian / len(y)
"""
_FLOOR = " + 1e-13 * np.abs(np.diag(hessian))"
_HESSIAN = """
    def hessian(self, theta):
        z, jacobian = curve(x, *theta * scales), slopes(x, *theta * scales) * scales
        second = [[part + 0 * y for part in line] for line in bends(x, *theta * scales)]
        own = np.nan_to_num(second) @ slope(z, y) * np.outer(scales, scales)
        return (jacobian.T * curvature(z, y) @ jacobian + own) / len(y)
"""
_BENDS = """\
def bends(x, {parameters}):
    return [
{lines}    ]


"""


def _identifiers(formula: CurveFormula) -> list[str]:
    """A parameter keeps its name unless Python would take that for something else."""
    names = list(formula.parameters)
    for place, name in enumerate(names):
        if (
            not (name.isascii() and name.isidentifier())
            or keyword.iskeyword(name)
            or name in (*_TAKEN, "__debug__")
        ):
            names[place] = f"p{place + 1}"
            while names.count(names[place]) > 1:
                names[place] += "_"
    return names


def _inputs(formula: CurveFormula) -> list[str]:
    return [f"x[{j}]" for j in range(len(formula.inputs))] if len(formula.inputs) > 1 else ["x"]


def _code(formula: CurveFormula, outputs: Sequence[int]) -> list[str]:
    """An expression for each of these lines of its program."""
    program, names = formula.derivatives.program, [*_identifiers(formula), *_inputs(formula)]
    trees: dict[int, ast.expr] = {}
    for place in program.needed_for(outputs):
        kind, inputs, value = program.lines[place]
        parts = [trees[each] for each in inputs]
        if kind == "variable":
            trees[place] = ast.Name(names[int(value)])
        elif kind == "number":
            size = ast.Constant(int(abs(value)) if abs(value) in range(1000) else abs(value))
            trees[place] = ast.UnaryOp(ast.USub(), size) if value < 0 else size
        elif kind == "negate":
            trees[place] = ast.UnaryOp(ast.USub(), parts[0])
        elif kind in _OPERATORS:
            trees[place] = ast.BinOp(parts[0], _OPERATORS[kind](), parts[1])
        else:
            trees[place] = ast.Call(ast.Name(f"np.{UFUNCS[kind].__name__}"), parts, [])
    return [ast.unparse(trees[place]) for place in outputs]


def functions(formula: CurveFormula) -> str:
    curve, *slopes = _code(formula, [formula.derivatives.formula, *formula.derivatives.slopes])
    return _FUNCTIONS.format(
        text=formula.text,
        x="columns.T" if len(formula.inputs) > 1 else "columns[:, 0]",
        parameters=", ".join(_identifiers(formula)),
        curve=curve,
        slopes="".join(f"        {slope},\n" for slope in slopes),
        first=_inputs(formula)[0],
    )


def scipy_body(problem: CurveProblem) -> str:
    if problem.flaw and problem.flaw.kind == "runaway":
        return _NO_BEST.format(best=problem.best.tolist())
    robust = ""
    if delta := getattr(problem.loss, "delta", None):
        robust = f', method="trf", loss="huber", f_scale={delta!r}, x_scale="jac"'
    has_errors = not (robust or problem.flaw) and problem.rows > problem.size
    printing = _WITH_ERRORS if has_errors else _WITHOUT_ERRORS
    return _SCIPY.format(best=problem.best.tolist(), robust=robust, printing=printing)


def _bends(formula: CurveFormula) -> str:
    places, bends = range(len(formula.parameters)), formula.derivatives.bends
    lines = (_code(formula, [bends[min(j, k), max(j, k)] for k in places]) for j in places)
    listed = "".join(f"        [{', '.join(line)}],\n" for line in lines)
    return _BENDS.format(parameters=", ".join(_identifiers(formula)), lines=listed)


def numpy_body(problem: CurveProblem, descent: Descent) -> str:
    solver, steps, methods = descent.solver, descent.trace.length, ["value", "slope"]
    if isinstance(solver, GradientDescent):
        rate = scheduled_rate(solver) if solver.is_scheduled else repr(solver.rate)
        loop = _PLAIN_DESCENT.format(start=literal(descent.trace.thetas[0]), steps=steps, rate=rate)
    elif solver.uses_hessian and not solver.needs_rows:
        methods.append("curvature")
        loop = _bends(problem.formula) + solver_code(problem, descent, _PROBLEM + _HESSIAN, _FLOOR)
    else:
        loop = solver_code(problem, descent, _PROBLEM, _FLOOR)
    return _RUN.format(
        solver=solver.title,
        scales=literal(problem.scales),
        loss=loss_code(problem.loss, *methods),
        loop=loop,
        steps=steps,
    )

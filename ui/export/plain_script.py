"""Gradient descent as a student would write it, with the app's own source for the loss."""

import ast
from typing import Any

import numpy as np

from core.fitting.descent import Descent
from core.losses.base import Loss
from ui.source import Function, Needs, code_of


class _Unbind(ast.NodeTransformer):
    """A method as a plain function, without annotations; its fields become globals."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.args.args = [ast.arg(given.arg) for given in node.args.args if given.arg != "self"]
        node.returns, node.body = None, node.body[ast.get_docstring(node) is not None :]
        self.generic_visit(node)
        match node.body[-2:]:
            case [ast.Assign([ast.Name(name)], value), ast.Return(ast.Name(same))] if name == same:
                node.body[-2:] = [ast.Return(value)]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        assert node.value
        return ast.copy_location(ast.Assign([node.target], self.visit(node.value)), node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_own = isinstance(node.value, ast.Name) and node.value.id == "self"
        return ast.Name(node.attr) if is_own else self.generic_visit(node)


def literal(value: object) -> str:
    return f"np.array({value.tolist()!r})" if isinstance(value, np.ndarray) else repr(value)


def _plain(function: Function) -> str:
    return ast.unparse(_Unbind().visit(ast.parse(code_of(function))))


def _loss(loss: Loss) -> list[str]:
    figures: dict[str, Any] = {
        name: value
        for name in dir(loss)
        if isinstance(value := getattr(loss, name, None), int | float | np.ndarray)
    }
    needs = Needs.of({"Loss": type(loss)}, ["value", "slope"], figures)
    values = needs.constants | {name: figures[name] for name in sorted(needs.names & {*figures})}
    functions = map(_plain, [*needs.functions, *needs.methods["Loss"]])
    return [*(f"{name} = {literal(value)}" for name, value in values.items()), *functions]


def plain_loop(descent: Descent) -> str:
    """From X and y to `theta` and `cost`."""
    problem, trace, decay = descent.fit.problem, descent.trace, getattr(descent.solver, "decay", 0)
    penalty, outputs = problem.penalty, problem.loss.outputs
    start = trace.thetas[0].reshape(outputs, -1) if outputs > 1 else trace.thetas[0]
    is_weight = "(np.arange(X.shape[1]) > 0)" if descent.fit.design.intercept else "1"
    rate = f"{descent.rate!r} / (1 + {decay!r} * step)" if decay else "alpha"
    l1, l2 = penalty.strength * penalty.l1_ratio, penalty.strength * (1 - penalty.l1_ratio)
    lines = [
        "# The loss of a row whose score is z, and its slope in z.",
        *_loss(problem.loss),
        "",
        *[f"l1 = {l1!r} * {is_weight}"] * penalty.has_l1,
        *[f"l2 = {l2!r} * {is_weight}"] * penalty.has_l2,
        *[f"alpha = {descent.rate!r}"] * (not decay),
        f"theta = {literal(start) if start.any() else f'np.zeros({start.shape})'}",
        f"for step in range({trace.length}):",
        *[f"    alpha = {rate}"] * bool(decay),
        "    gradient = slope(theta @ X.T, y) @ X / len(y)" + " + 2 * l2 * theta" * penalty.has_l2,
        "    theta = theta - alpha * gradient",
        *["    theta = np.sign(theta) * np.maximum(np.abs(theta) - alpha * l1, 0)"]
        * penalty.has_l1,
        "cost = value(theta @ X.T, y).mean()"
        + " + np.sum(l1 * np.abs(theta))" * penalty.has_l1
        + " + np.sum(l2 * theta**2)" * penalty.has_l2,
    ]
    if (outputs > 1 and start.sum(axis=0).any()) or (outputs > 1 and penalty.has_l1):
        unpenalized = f" * (1 - {is_weight})" * bool(penalty.strength)
        lines.append(f"theta -= theta.mean(axis=0){unpenalized}  # changes no probability")
    return "\n".join(lines)

"""A loss's own source as plain functions, for a script."""

import ast
import re

import numpy as np

from core.losses.base import Loss
from ui.source import Function, Source, code_of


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
    if isinstance(value, str):
        return repr(value)
    code = f"np.array({value.tolist()!r})" if isinstance(value, np.ndarray) else repr(value)
    return re.sub(r"\b(inf|nan)\b", r"np.\1", code)


def assignments(values: dict[str, object]) -> list[str]:
    return [f"{name} = {literal(value)}" for name, value in values.items()]


def plain_function(function: Function) -> str:
    """Its source with the comments, and with no annotations in its heading."""
    code = code_of(function)
    (tree,) = ast.parse(code).body
    assert isinstance(tree, ast.FunctionDef)
    heading = f"def {tree.name}({', '.join(given.arg for given in tree.args.args)}):"
    return "\n".join([heading, *code.splitlines()[tree.body[0].lineno - 1 :]])


def loss_code(loss: Loss, *methods: str) -> str:
    source = Source.of(loss, *methods)
    trees = (ast.parse(code_of(function)) for function in (*source.functions, *source.methods))
    functions = (ast.unparse(_Unbind().visit(tree)) for tree in trees)
    return "\n".join([*assignments(source.constants | source.fields), *functions])

"""Formulas as a list of numpy operations, with their exact derivatives.

A derivative is made of the same parts as its formula, and each part is computed only once.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.formulas.parser import tree_of
from core.formulas.tokens import in_x_and_y
from core.formulas.tree import FUNCTIONS, UFUNCS, Node, value_of

Value = Any  # a number, or an array of them
Evaluator = Callable[[Sequence[Value]], list[Value]]
_SLOPES = {name: tree_of(own.slope, in_x_and_y(own.slope, 0)) for name, own in FUNCTIONS.items()}


class Line(NamedTuple):
    kind: str  # an operator, a function, "variable" or "number"
    inputs: tuple[int, ...] = ()  # earlier lines
    value: float = 0.0  # of a number; of a variable, its place


class Program:
    """A formula is known by the number of its line. The first lines are the variables."""

    def __init__(self, variables: Sequence[str]) -> None:
        self.lines: list[Line] = []
        self._places: dict[Line, int] = {}
        self._variables = {
            name: self._place(Line("variable", (), place)) for place, name in enumerate(variables)
        }
        self.zero, self._one = self._number(0), self._number(1)

    def _place(self, line: Line) -> int:
        if line not in self._places:
            self._places[line] = len(self.lines)
            self.lines.append(line)
        return self._places[line]

    def _number(self, value: float) -> int:
        return self._place(Line("number", (), float(value)))

    def _apply(self, kind: str, *inputs: int) -> int:
        """An operation on numbers alone is done at once."""
        if any(self.lines[place].kind != "number" for place in inputs):
            return self._place(Line(kind, inputs))
        with np.errstate(all="ignore"):
            return self._number(UFUNCS[kind](*(self.lines[place].value for place in inputs)))

    def add(self, node: Node, variables: Mapping[str, int] | None = None) -> int:
        """`variables` gives other lines to stand for them."""
        if node.kind == "variable":
            return (variables or self._variables)[node.name]
        if not node.parts:
            return self._number(value_of(node))
        return self._apply(node.kind, *(self.add(part, variables) for part in node.parts))

    def needed_for(self, outputs: Sequence[int]) -> list[int]:
        needed = set(outputs)
        for place in range(max(outputs), -1, -1):
            if place in needed:
                needed.update(self.lines[place].inputs)
        return sorted(needed)

    def derivative(self, formula: int, name: str) -> int:
        """It is the line `zero` if the formula does not depend on that variable."""
        slopes = {self._variables[name]: self._one}
        for place in self.needed_for([formula]):
            inner = [slopes.get(each, self.zero) for each in self.lines[place].inputs]
            if any(slope != self.zero for slope in inner):
                slopes[place] = self._chain_rule(place, inner[0], inner[-1])
        return slopes.get(formula, self.zero)

    def _chain_rule(self, place: int, of_a: int, of_b: int) -> int:
        """The slope of a line, given those of its first and last input."""
        kind, inputs, _ = self.lines[place]
        a, b, plus, times = inputs[0], inputs[-1], self._plus, self._times
        match kind:
            case "negate":
                return self._apply("negate", of_a)
            case "+":
                return plus(of_a, of_b)
            case "-":
                return self._minus(of_a, of_b)
            case "*":
                return plus(times(of_a, b), times(a, of_b))
            case "/":
                return self._apply("/", self._minus(of_a, times(place, of_b)), b)
            case "^":
                lower = self._power(a, self._minus(b, self._one))
                by_exponent = times(place, times(self._apply("log", a), of_b))
                return plus(times(times(b, lower), of_a), by_exponent)
        return times(self.add(_SLOPES[kind], {"x": a}), of_a)

    def _plus(self, a: int, b: int) -> int:
        if self.zero in (a, b):
            return b if a == self.zero else a
        return self._apply("+", a, b)

    def _minus(self, a: int, b: int) -> int:
        if b == self.zero:
            return a
        return self._apply("negate", b) if a == self.zero else self._apply("-", a, b)

    def _times(self, a: int, b: int) -> int:
        if self.zero in (a, b):
            return self.zero
        if self._one in (a, b):
            return b if a == self._one else a
        return self._apply("*", a, b)

    def _power(self, a: int, b: int) -> int:
        if b in (self.zero, self._one):
            return a if b == self._one else self._one
        return self._apply("^", a, b)

    def evaluator(self, outputs: Sequence[int]) -> Evaluator:
        """A function from the variables' values to those of the outputs. Arrays broadcast."""
        first, needed = len(self._variables), self.needed_for(outputs or [self.zero])
        numbers = [np.float64(line.value) for line in self.lines[first : needed[-1] + 1]]
        steps = [
            (place, UFUNCS[line.kind], line.inputs)
            for place in needed
            if (line := self.lines[place]).inputs
        ]

        def evaluate(variables: Sequence[Value]) -> list[Value]:
            values = [*variables, *numbers]
            with np.errstate(all="ignore"):
                for place, ufunc, inputs in steps:
                    values[place] = ufunc(*[values[each] for each in inputs])
            return [values[place] for place in outputs]

        return evaluate

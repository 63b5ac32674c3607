"""A typed formula → its tree. Only what tree.py lists is understood, and nothing is executed."""

import math
import re
from typing import NoReturn

from core.errors import InputError
from core.formulas import tokens
from core.formulas.tokens import END, Token
from core.formulas.tree import CONSTANTS, FUNCTIONS, Node, variable, variables_of

_MOST_CHARACTERS = 200
_DEEPEST = 30
# As in f(x) = or y =.
_HEAD = re.compile(r"\s*[a-wyz]\s*(?:\(\s*[xy]\s*(?:,\s*y\s*)?\)\s*)?=", re.I)


class _Parser:
    def __init__(self, text: str, words: list[Token], is_strict: bool) -> None:
        self.text, self.depth, self.is_strict = text, 0, is_strict
        self.closer = END  # of the innermost bracket or bar that is open
        self.tokens = [Token(END, len(text), len(text)), *reversed(words)]

    def refuse(self, fault: str, place: int | None = None) -> NoReturn:
        tokens.refuse(self.text, self.tokens[-1].place if place is None else place, fault)

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop().text if self.tokens[-1].text in wanted else None

    def sum(self) -> Node:
        node = self.product()
        while sign := self.take("+", "-"):
            node = Node(sign, (node, self.product()))
        return node

    def product(self) -> Node:
        node, sign = self.signed(), "*"
        while (ahead := self.tokens[-1]).text not in ("+", "-", ")", END, self.closer):
            if ahead.is_number:
                self.refuse(
                    "a number cannot follow here. Write x^2 for a power, or 2x for a product"
                )
            if self.is_strict and sign == "/" and ahead.text not in ("*", "/"):
                self.refuse(
                    "it is not clear whether this is below the line. Use brackets, as in x/(2s), "
                    "or a sign, as in x/2*s"
                )
            sign = self.take("*", "/") or "*"
            node = Node(sign, (node, self.signed()))
        return node

    def signed(self) -> Node:
        self.depth += 1
        if self.depth > _DEEPEST:
            self.refuse("it is nested too deeply")
        if sign := self.take("+", "-"):
            node = Node("negate", (self.signed(),)) if sign == "-" else self.signed()
        else:
            node = self.atom()
            node = Node("^", (node, self.signed())) if self.take("^") else node
        self.depth -= 1
        return node

    def atom(self) -> Node:
        token = self.tokens[-1]
        if token.is_number and not math.isfinite(float(token.text)):
            self.refuse("that number is too large")
        if token.is_number or token.text in CONSTANTS:
            return Node(self.tokens.pop().text)
        if self.take("variable"):
            return variable(token.name)
        if name := self.take(*FUNCTIONS):
            return self.call(name, token.place)
        if self.take("|"):
            return Node("abs", (self.enclosed("|", token.place),))
        if not self.take("("):
            self.refuse("a number, a variable or a bracket is missing")
        return self.enclosed(")", token.place)

    def enclosed(self, closer: str, place: int) -> Node:
        outer, self.closer = self.closer, closer
        inner = self.sum()
        if not self.take(closer):
            self.refuse(f"this {'bar' if closer == '|' else 'bracket'} is never closed", place)
        self.closer = outer
        return inner

    def call(self, name: str, place: int) -> Node:
        """As on paper: sin 2x cos y is sin(2x) cos(y), and sin² x is (sin x)²."""
        numbered = re.match(r"(?i)(log|ln|atan|arctan)(\d+)", self.text[place:])
        if numbered and numbered[0].lower() != name:
            stem = name.rstrip("012")
            way = f"Write {stem}(…)"
            if stem == "log":
                way += f" for the natural logarithm, or log(…)/log({numbered[2]}) for that base"
            self.refuse(f"{stem} takes no such number in its name. {way}", place)
        if self.take("^"):
            if not self.tokens[-1].is_number:
                self.refuse(f"write the power after the argument, as in {name}(x)^2")
            power = self.atom()
            return Node("^", (self.call(name, place), power))
        if self.tokens[-1].text in ("(", "|"):
            return Node(name, (self.atom(),))
        argument = self.signed()
        while self.tokens[-1].text in ("variable", "pi"):
            argument = Node("*", (argument, self.signed()))
        if not variables_of(argument) and self.tokens[-1].text in ("(", "e"):
            self.refuse(f"it is not clear where {name} ends. Write {name}(…)")
        return Node(name, (argument,))


def check_length(text: str, most: int) -> None:
    if len(text) > most:
        raise InputError(f"The formula has {len(text):,} characters; the limit is {most}.")


def tree_of(text: str, words: list[Token], is_strict: bool = False) -> Node:
    """A strict reading refuses x/2s, since a fit would hide the wrong one of its two meanings."""
    parser = _Parser(text, words, is_strict)
    node = parser.sum()
    if parser.tokens[-1].text != END:
        parser.refuse("this bracket closes nothing")
    return node


def parse(text: str) -> Node:
    """A function of x and y."""
    check_length(text, _MOST_CHARACTERS)
    head = _HEAD.match(text)
    node = tree_of(text, tokens.in_x_and_y(text, head.end() if head else 0))
    if not variables_of(node):
        raise InputError("The formula has no x or y, so it is flat. Try x^2 + sin(3y).")
    return node

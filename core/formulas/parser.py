"""A typed f(x, y) → its tree. Only what is listed here is understood, and nothing is executed."""

import math
import re
from typing import NamedTuple, NoReturn

from core.errors import InputError
from core.formulas.expression import CONSTANTS, FUNCTIONS, Node, varies

MOST_CHARACTERS = 200
_DEEPEST = 30
_SPELLINGS = {
    "**": "^",
    "−": "-",
    "×": "*",
    "·": "*",
    "π": "pi",
    "√": "sqrt",
    "ln": "log",
    "arctan": "atan",
}
_POWERS = {"²": "2", "³": "3", "⁴": "4"}
_WORDS = sorted(
    [*FUNCTIONS, *CONSTANTS, *_SPELLINGS, *_POWERS, *"xy+-*/^()|"], key=len, reverse=True
)
_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_TOKEN = re.compile("|".join([_NUMBER, *map(re.escape, _WORDS)]), re.I | re.A)
# As in f(x) = or y =.
_HEAD = re.compile(r"\s*[a-wyz]\s*(?:\(\s*[xy]\s*(?:,\s*y\s*)?\)\s*)?=", re.I)
_END = ""


class _Token(NamedTuple):
    text: str
    place: int

    @property
    def is_number(self) -> bool:
        return self.text[:1].isdigit() or self.text[:1] == "."


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.depth = text, 0
        self.closer = _END  # of the innermost bracket or bar that is open
        self.tokens: list[_Token] = []
        place = head.end() if (head := _HEAD.match(text)) else 0
        while (place := len(text) - len(text[place:].lstrip())) < len(text):
            if not (found := _TOKEN.match(text, place)):
                self._refuse_word(place)
            word = _SPELLINGS.get(found[0].lower(), found[0].lower())
            spelt = ("^", _POWERS[word]) if word in _POWERS else (word,)
            self.tokens += [_Token(each, place) for each in spelt]
            place = found.end()
        self.tokens = [_Token(_END, len(text)), *reversed(self.tokens)]

    def refuse(self, fault: str, place: int | None = None) -> NoReturn:
        place = self.tokens[-1].place if place is None else place
        shown = f"{self.text[max(place - 25, 0) : place]}▸{self.text[place : place + 15]}"
        raise InputError(f"At character {place + 1} of the formula ({shown}): {fault}.")

    def _refuse_word(self, place: int) -> NoReturn:
        start = place
        while start and self.text[start - 1 : place + 1].isalpha():
            start -= 1
        word = re.match(r"[^\W\d]+|.", self.text[start:], re.S)
        known = f"x, y, pi, e, + - * / ^ and {', '.join(FUNCTIONS)}"
        self.refuse(f"{(word[0] if word else '')!r} is not known. Use {known}", start)

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop().text if self.tokens[-1].text in wanted else None

    def sum(self) -> Node:
        node = self.product()
        while sign := self.take("+", "-"):
            node = Node(sign, (node, self.product()))
        return node

    def product(self) -> Node:
        node = self.signed()
        while (ahead := self.tokens[-1]).text not in ("+", "-", ")", _END, self.closer):
            if ahead.is_number:
                self.refuse(
                    "a number cannot follow here. Write x^2 for a power, or 2x for a product"
                )
            node = Node(self.take("*", "/") or "*", (node, self.signed()))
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
        if token.is_number or token.text in ("x", "y", *CONSTANTS):
            return Node(self.tokens.pop().text)
        if name := self.take(*FUNCTIONS):
            return self.call(name, token.place)
        if self.take("|"):
            return Node("abs", (self.enclosed("|", token.place),))
        if not self.take("("):
            self.refuse("a number, x, y or a bracket is missing")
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
        if numbered := re.match(r"(?i)(?:log|ln|atan|arctan)(\d+)", self.text[place:]):
            way = f"Write {name}(…)"
            if name == "log":
                way += f" for the natural logarithm, or log(…)/log({numbered[1]}) for that base"
            self.refuse(f"{name} takes no number in its name. {way}", place)
        if self.take("^"):
            if not self.tokens[-1].is_number:
                self.refuse(f"write the power after the argument, as in {name}(x)^2")
            power = self.atom()
            return Node("^", (self.call(name, place), power))
        if self.tokens[-1].text in ("(", "|"):
            return Node(name, (self.atom(),))
        argument = self.signed()
        while self.tokens[-1].text in ("x", "y", "pi"):
            argument = Node("*", (argument, self.signed()))
        if not varies(argument) and self.tokens[-1].text in ("(", "e"):
            self.refuse(f"it is not clear where {name} ends. Write {name}(…)")
        return Node(name, (argument,))


def parse(text: str) -> Node:
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The formula has {len(text):,} characters; the limit is {MOST_CHARACTERS}."
        )
    parser = _Parser(text)
    node = parser.sum()
    if parser.tokens[-1].text != _END:
        parser.refuse("this bracket closes nothing")
    if not varies(node):
        raise InputError("The formula has no x or y, so it is flat. Try x^2 + sin(3y).")
    return node

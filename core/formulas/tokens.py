"""The words of a typed formula. On a surface, xy is x times y. In a curve it is one name."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, NoReturn

from core.errors import InputError
from core.formulas.tree import CONSTANTS, FUNCTIONS
from core.wording import quote

END = ""
_SPELLINGS = {
    "**": "^",
    "−": "-",
    "–": "-",
    "×": "*",
    "·": "*",
    "÷": "/",
    "[": "(",
    "]": ")",
    "π": "pi",
    "√": "sqrt",
    "ln": "log",
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan")},
}
_POWERS = {"²": "2", "³": "3", "⁴": "4"}
_WORDS = sorted(
    [*FUNCTIONS, *CONSTANTS, *_SPELLINGS, *_POWERS, *"xy+-*/^()|"], key=len, reverse=True
)
_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_WORD = re.compile("|".join([_NUMBER, *map(re.escape, _WORDS)]), re.I | re.A)
_LETTER = r"[^\Wπ²³⁴]"
NAME = rf"(?!\d){_LETTER}+(?:\.{_LETTER}+)*"
QUOTED = r""""[^"]*"|'[^']*'|`[^`]*`|“[^”]*”|‘[^’]*’"""
# Names of columns that people type without their quotes, as in air pressure (kPa).
_UNQUOTED = [
    re.compile(rf"{NAME}(?: \w+){{{words}}}{unit}")
    for words in (3, 2, 1, 0)
    for unit in (r" ?(?:\([^()]*\)|\[[^\[\]]*\])", "")
    if words or unit
] + [re.compile(r"\[\w+\]")]  # a concentration
_INDEXED = re.compile(r"\[(\d+)\]|\((\d+)\)")
FOR_A_LOGARITHM = "To fit its logarithm, use Model options, --log, or log in Python"
_LIBRARY = re.compile(r"^(?:np|numpy|math|Math)\.")
_KNOWN = f"+ - * / ^, pi and {', '.join(FUNCTIONS)}"


class Token(NamedTuple):
    text: str  # as a tree's node has it
    place: int
    end: int
    name: str = ""  # of a variable

    @property
    def is_number(self) -> bool:
        return self.text[:1].isdigit() or self.text[:1] == "."


def refuse(text: str, place: int, fault: str) -> NoReturn:
    shown = f"{text[max(place - 25, 0) : place]}▸{text[place : place + 15]}"
    raise InputError(f"At character {place + 1} of the formula ({shown}): {fault}.")


def is_function(name: str) -> bool:
    return _SPELLINGS.get(name.lower(), name.lower()) in FUNCTIONS


def _read(text: str, place: int, word_at: Callable[[int], Token]) -> Iterator[Token]:
    while (place := len(text) - len(text[place:].lstrip())) < len(text):
        token = word_at(place)
        spelt = ("^", _POWERS[token.text]) if token.text in _POWERS else (token.text,)
        yield from (token._replace(text=each) for each in spelt)
        place = token.end


def _known_word(text: str, place: int) -> Token | None:
    found = _WORD.match(text, place)
    return found and Token(_SPELLINGS.get(found[0].lower(), found[0].lower()), place, found.end())


def in_x_and_y(text: str, place: int) -> list[Token]:
    def word_at(place: int) -> Token:
        if token := _known_word(text, place):
            is_variable = token.text in ("x", "y")
            return token._replace(text="variable", name=token.text) if is_variable else token
        start = place
        while start and text[start - 1 : place + 1].isalpha():
            start -= 1
        word = re.match(r"[^\W\d]+|.", text[start:], re.S)
        refuse(text, start, f"{(word[0] if word else '')!r} is not known. Use x, y, e, {_KNOWN}")

    return list(_read(text, place, word_at))


def with_names(text: str, place: int, is_column: Callable[[str], bool]) -> list[Token]:
    """Any name that is not a function or a constant is a variable."""

    def word_at(place: int) -> Token:
        if found := re.compile(QUOTED).match(text, place):
            if not is_column(name := found[0][1:-1]):
                refuse(text, place, f"quotes are for a column, and there is no {quote(name)}")
            return Token("variable", place, found.end(), name)
        for pattern in _UNQUOTED:
            if (found := pattern.match(text, place)) and is_column(found[0]):
                return Token("variable", place, found.end(), found[0])
        if found := re.compile(NAME).match(text, place):
            return _named(text, found, is_column(found[0]))
        if token := _known_word(text, place):
            return token
        fault = f"{text[place]!r} is not known. Use names, numbers, {_KNOWN}"
        if text[place] in "\"'`“‘":
            fault = "this quote is never closed"
        elif text[place] == ",":
            fault = "a comma has no place here. Write decimals with a point, as in 0.5"
        elif text[place] == "=":
            fault = f"only the target's name can stand to the left of =. {FOR_A_LOGARITHM}"
        refuse(text, place, fault)

    return list(_read(text, place, word_at))


def _named(text: str, found: re.Match[str], is_column: bool) -> Token:
    name, (place, end) = found[0], found.span()
    bare, rest = _LIBRARY.sub("", name), text[end:]
    word = _SPELLINGS.get(bare.lower(), bare.lower())
    is_called = (rest if is_column else rest.lstrip()).startswith(("(", "["))
    if word in FUNCTIONS and (is_called or (bare.islower() and not is_column)):
        return Token(word, place, end)
    if is_column:
        return Token("variable", place, end, name)
    # In a + b x + … + e x⁴, e is a parameter like the others.
    if word == "pi" or (
        bare == "e" and (bare != name or re.match(r"\s*(\^|\*\*)\s*[^\d\s]", rest))
    ):
        return Token(word, place, end)
    if index := _INDEXED.match(rest):  # p[0] in Python, b(1) in MATLAB
        return Token("variable", place, end + index.end(), name + (index[1] or index[2]))
    if is_called and not re.fullmatch(r".\d*", name):
        product = f"{name[0]}*{name[1:]}" if is_function(name[1:]) else f"{name}*"
        way = f"The functions are {', '.join(FUNCTIONS)}. For a product, write {product}(…)"
        refuse(text, place, f"{quote(name)} is not a function. {way}")
    if re.fullmatch(r".\d*e", name) and re.match(r"\^\s*[(-]", rest):
        refuse(text, place, f"{quote(name)} is one name. For a product, write {name[:-1]}*e^")
    if "." in name:
        refuse(text, place, f"there is no column {quote(name)}. Write * for a product")
    return Token("variable", place, end, name)

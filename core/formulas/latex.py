"""A tree in LaTeX. It is made from the tree, so it shows how the formula was understood."""

import re
from collections.abc import Mapping

from core.formulas.tree import FUNCTIONS, Node, variables_of
from core.wording import shortened

Symbols = Mapping[str, str]  # the LaTeX of each variable that is not written as its name

_BINDING = {"+": 1, "-": 1, "negate": 2, "*": 3, "/": 4, "^": 4}
_WRITTEN = {
    "log": r"\ln\left({}\right)",  # at school, log has base 10
    "log10": r"\log_{{10}}\left({}\right)",
    "log2": r"\log_2\left({}\right)",
    "sqrt": r"\sqrt{{{}}}",
    "abs": r"\left|{}\right|",
}
_GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|eta|theta|kappa|lambda|mu|nu|rho|sigma|tau|phi|chi|psi|omega"
)


def _spelt(text: str) -> str:
    """Anything but a plain letter or digit is given by its code, so that it stays text."""
    return re.sub("[^A-Za-z0-9]", lambda sign: rf"{{\char{ord(sign[0])}}}", text)


def column_symbol(name: str) -> str:
    """Upright, as words are."""
    words = shortened("".join(c if c.isprintable() else " " for c in name)).split()
    return rf"\textsf{{{' '.join(map(_spelt, words))}}}"


def parameter_symbol(name: str) -> str:
    """Slanted, with b2 and k_on as subscripts, and tau as τ."""
    found = re.fullmatch(r"([^\d_]+)(?:_(.+)|(\d+))", name)
    stem, index = (found[1], found[2] or found[3]) if found else (name, "")
    letter = rf"\{stem}" if _GREEK.fullmatch(stem) else rf"\mathit{{{_spelt(stem)}}}"
    return rf"{{{letter}}}_{{\mathrm{{{_spelt(index)}}}}}" if index else f"{{{letter}}}"


def latex_pieces(node: Node, symbols: Symbols | None = None) -> list[str]:
    """The terms of a sum, or the factors of a product, between which a line may break."""
    if node.kind in ("+", "-"):
        last = f"{{}} {node.kind} {latex(node.parts[1], symbols, 3)}"
        return [*latex_pieces(node.parts[0], symbols), last]
    if node.kind == "*" and node.parts[1].kind in ("+", "-"):
        return [latex(node.parts[0], symbols, 2), latex(node.parts[1], symbols, 3)]
    return [latex(node, symbols)]


def latex(node: Node, symbols: Symbols | None = None, within: int = 0) -> str:
    """It gets brackets if it binds less tightly than what it stands `within`."""

    def part(place: int, within: int = 0) -> str:
        return latex(node.parts[place], symbols, within)

    kind = node.kind
    if kind in _WRITTEN:
        return _WRITTEN[kind].format(part(0))
    if kind in FUNCTIONS:
        return rf"\operatorname{{{kind}}}\left({part(0)}\right)"
    match kind:
        case "+" | "-":
            text = f"{part(0, 1)} {kind} {part(1, 3)}"
        case "negate":
            text = f"-{part(0, 3)}"
        case "*":
            right = part(1, 3)
            # Names of several letters would run together.
            needs_a_dot = right[0].isdigit() or (symbols and variables_of(node.parts[0]))
            text = part(0, 2) + (r" \cdot " if needs_a_dot else r"\,") + right
        case "/":
            text = rf"\frac{{{part(0)}}}{{{part(1)}}}"
        case "^":
            text = f"{{{part(0, 5)}}}^{{{part(1)}}}"
        case "variable":
            return symbols[node.name] if symbols else node.name
        case "e" | "pi":
            return r"\pi " if kind == "pi" else kind
        case _:
            digits, _, power = f"{float(kind):.12g}".partition("e")
            return rf"\left({digits} \cdot 10^{{{int(power)}}}\right)" if power else digits
    return rf"\left({text}\right)" if _BINDING[kind] < within else text

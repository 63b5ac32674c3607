"""A lesson's Markdown as HTML. The browser typesets the formulas in it."""

import base64
import mimetypes
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from data import classroom
from data.lessons import Lesson
from data.lessons.sections import TRY, TRY_IN_THE_APP, WHY, Section

MOST_IMAGE_BYTES = 5 * 2**20
# No formula begins with a comma or ends with an opening bracket, and no digit follows one.
_FORMULA = re.compile(r"(\$\$?)(?![,;)])((?:\\.|[^$\\])++)(?<! \()\1(?!\d)", re.DOTALL)
_SPACED_IMAGE = re.compile(r'!\[([^\[\]]*+)\]\(((?:[^()<>":\n]|\([^()]*+\))++)\)')


def _inline_formula(state: StateInline, silent: bool) -> bool:
    """$x$ and $ x $ are formulas. "$5 and $12" and "5 $ and 12 $" are prices."""
    if not (found := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    is_spaced, before = found[2][0].isspace(), state.src[max(state.pos - 2, 0) : state.pos]
    if is_spaced != found[2][-1].isspace() or (is_spaced and re.search(r"\d", before)):
        return False
    if not silent:
        state.push("math_inline", "math", 0).content = found[2]
    state.pos = found.end()
    return True


def _spaced_image(state: StateInline, silent: bool) -> bool:
    """CommonMark allows no space in a file's name, and most screenshots have some."""
    if not (found := _SPACED_IMAGE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        image = state.push("image", "img", 0)
        image.attrs = {"src": found[2].strip(), "alt": ""}
        image.children = [Token("text", "", 0, content=found[1])]
    state.pos = found.end()
    return True


def _formula_ahead(state: StateBlock, line: int, _: int, silent: bool) -> bool:
    """A formula on lines of its own ends a paragraph, though no blank line stands between."""
    return silent and state.src.startswith("$$", state.bMarks[line] + state.tShift[line])


_MARKDOWN = MarkdownIt("js-default").use(dollarmath_plugin)  # which writes HTML as text
_MARKDOWN.inline.ruler.at("math_inline", _inline_formula)
_MARKDOWN.inline.ruler.after("image", "spaced_image", _spaced_image)
_MARKDOWN.block.ruler.before("math_block", "formula_ahead", _formula_ahead, {"alt": ["paragraph"]})


def _local_images(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        for child in token.children or ():
            if child.type == "image" and not re.match(r"\w+:|//", str(child.attrs["src"])):
                yield child


def _file_of(image: Token, lesson: Lesson) -> Path | None:
    """Only the class folder's images are searched, so that a lesson cannot read any other file."""
    wanted = os.path.normpath(lesson.path.parent / unquote(str(image.attrs["src"])))
    found = next((path for path in classroom.images() if str(path) == wanted), None)
    return found if found and found.stat().st_size <= MOST_IMAGE_BYTES else None


def missing_images(lesson: Lesson) -> list[str]:
    texts = (text for section in lesson.sections for text in (section.title, section.text))
    images = (image for text in texts for image in _local_images(_MARKDOWN.parse(text)))
    return [unquote(str(image.attrs["src"])) for image in images if not _file_of(image, lesson)]


def _html(tokens: list[Token], lesson: Lesson) -> str:
    for image in _local_images(tokens):
        image.attrs["src"] = _embedded(_file_of(image, lesson))
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _embedded(image: Path | None) -> str:
    if image is None:
        return ""
    kind = mimetypes.guess_type(image)[0] or f"image/{image.suffix[1:]}"
    return f"data:{kind};base64,{base64.b64encode(image.read_bytes()).decode()}"


def _section(section: Section, lesson: Lesson) -> str:
    tokens = _MARKDOWN.parse(section.text)
    if not lesson.is_standard:
        for token in tokens:
            if token.type in ("heading_open", "heading_close"):  # "### Part a" ranks below an h3
                token.tag = "h3" if token.tag in ("h1", "h2") else "h4"
    title, text = _html(_MARKDOWN.parseInline(section.title), lesson), _html(tokens, lesson)
    if section.kind == WHY:
        return f"<details><summary>{title}</summary>{text}</details>" if text else ""
    return f"<h3>{title}</h3>{text}" if title else text


def _shown_sections(lesson: Lesson, is_live: bool) -> list[Section]:
    """Straight after Try, "Try in the app" continues it without a heading."""
    shown: list[Section] = []
    for section in lesson.sections:
        if section.kind != TRY_IN_THE_APP:
            shown.append(section)
        elif is_live and shown and shown[-1].kind == TRY:
            shown[-1] = Section(shown[-1].title, f"{shown[-1].text}\n\n{section.text}")
        elif is_live:
            shown.append(section)
    return shown


def _buttons(lesson: Lesson) -> str:
    """Each has its number in `data-try`: 0 is the opening, and the tries follow."""
    labels = [*enumerate(map(_MARKDOWN.renderInline, lesson.tries), 1), (0, "Start over")]
    buttons = (f'<button type="button" data-try="{n}">{label}</button>' for n, label in labels)
    return f'<p class="tries">{" ".join(buttons)}</p>'


def article(lesson: Lesson, is_live: bool) -> str:
    """The buttons follow the first Try. With none, they stand above the first Why, or last."""
    sections = _shown_sections(lesson, is_live)
    blocks = [_section(section, lesson) for section in sections]
    kinds = [section.kind for section in sections]
    if TRY in kinds:
        blocks.insert(kinds.index(TRY) + 1, _buttons(lesson))
    elif lesson.tries:
        blocks.insert(kinds.index(WHY) if WHY in kinds else len(blocks), _buttons(lesson))
    return "\n".join(blocks)

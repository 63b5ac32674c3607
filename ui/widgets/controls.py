from collections.abc import Callable
from typing import Any, NamedTuple
from uuid import uuid4

import streamlit as st

from core.settings import DECLARED
from core.settings.checks import Whole
from core.settings.reading import READING
from ui.state.actions import Action, Changes
from ui.state.visitor import Visitor
from ui.widgets import session

# Turns a widget's new value into changes, given the visitor as they are when it arrives.
ToChanges = Callable[[Visitor, Any], Changes]


class _Mounted(NamedTuple):
    key: str
    context: object  # the page and the option labels that it was made for
    first_value: Any

    @property
    def value(self) -> Any:
        return st.session_state.get(self.key, self.first_value)


def _default(widget: Callable[..., Any], value: Any, options: dict[str, Any]) -> dict[str, Any]:
    if widget.__name__ == "selectbox":
        choices = list(options["options"])
        return {"index": choices.index(value) if value in choices else None}
    return {"default" if "options" in options else "value": value}


def control(
    widget: Callable[..., Any],
    setting: str,
    shown: Any = ...,
    to_changes: ToChanges | None = None,
    label: str = "",
    within: str = "",
    **options: Any,
) -> None:
    """A widget that shows a setting and changes it. The settings, not the widget, hold the truth.

    `shown` replaces the setting's own value; with a `label`, `setting` need only name the widget.
    `within` tells apart the controls of one setting. A dict of `options` gives each its title.
    """
    if declared := DECLARED.get(setting) or READING.get(setting):
        label = label or declared.label
        if widget.__name__ in ("slider", "number_input"):
            low, high = declared.bounds
            kind = int if isinstance(declared.check, Whole) else float
            options = {"min_value": kind(low), "max_value": kind(high)} | options
    if isinstance(titles := options.get("options"), dict):
        options |= {"options": list(titles), "format_func": titles.get}
    visitor = session.visitor()
    value = getattr(visitor.settings, setting) if shown is ... else shown
    context = visitor.page, list(map(options.get("format_func", str), options.get("options", ())))
    known: dict[str, _Mounted] = st.session_state.setdefault("controls", {})
    mounted = known.get(name := within + setting)
    # A value changed from elsewhere gets a new widget. The old one could still report its old
    # value in a message already on its way, and so undo the change.
    if not mounted or mounted.context != context or mounted.value != value:
        mounted = known[name] = _Mounted(uuid4().hex, context, value)
    key = mounted.key

    def apply() -> None:
        if known[name].key == key:
            new = st.session_state[key]
            visitor.perform(lambda now: to_changes(now, new) if to_changes else {setting: new})

    options |= _default(widget, mounted.first_value, options)
    widget(label, key=key, on_change=apply, **options)


def change_button(label: str, wanted: Changes | Action, **options: Any) -> None:
    st.button(label, on_click=session.visitor().perform, args=(wanted,), **options)

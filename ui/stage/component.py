"""Mounts a module of `web` as a Streamlit component."""

from typing import Any

import streamlit as st

from ui.web_files import FINGERPRINT

# Relative to the page as it was loaded, since a proxy may serve it under a prefix unknown here.
_LOADER = """
export default async (component) => {
  const folder = new URL("{folder}", performance.getEntriesByType("navigation")[0].name).href;
  const { default: mount } = await import(folder + "{module}");
  return mount({ ...component, data: { ...component.data, folder } });
};
"""


def mount(name: str, module: str, data: dict[str, Any], **callbacks: Any) -> None:
    script = _LOADER.replace("{folder}", f"stage/{FINGERPRINT}/").replace("{module}", module)
    component = st.components.v2.component(f"descent_{name}", js=script, isolate_styles=False)
    component(key=name, data=data, **callbacks)

"""Navigation. Start with `descent-lab` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from streamlit.navigation.page import StreamlitPage

from ui.compute import priority
from ui.server.first_load import FirstLoad
from ui.server.lifespan import lifespan
from ui.server.routes import routes
from ui.shell import frame

# By group, and then by address.
PAGES = {
    "": {"lessons": "Lessons"},
    "Regression": {
        "linear": "Linear",
        "ridge": "Ridge",
        "lasso": "Lasso",
        "elastic-net": "Elastic net",
        "robust": "Robust",
        "poisson": "Poisson",
        "curve": "Curve",
    },
    "Classification": {"logistic": "Logistic", "softmax": "Softmax", "network": "Network"},
    "Optimizers": {"race": "Race", "surfaces": "Surfaces"},
}


def _page(address: str, title: str) -> StreamlitPage:
    file = Path(__file__).resolve().with_name("pages") / f"{address.replace('-', '_')}.py"
    return st.Page(file, title=title, url_path=address, default=address == "linear")


def main() -> None:
    groups = {group: [_page(*page) for page in pages.items()] for group, pages in PAGES.items()}
    page = st.navigation(groups, position="top")
    frame.dress(page.title)
    with priority.urgently():
        page.run()


app = st.App(main, routes=routes(), middleware=[Middleware(FirstLoad)], lifespan=lifespan)

"""Navigation. Start with `descent-lab` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from ui.compute import priority
from ui.server.lifespan import lifespan
from ui.server.routes import routes
from ui.shell import frame

PAGES = {
    "linear": "Linear",
    "ridge": "Ridge",
    "lasso": "Lasso",
    "elastic-net": "Elastic net",
    "robust": "Robust",
    "poisson": "Poisson",
    "logistic": "Logistic",
    "softmax": "Softmax",
    "race": "Race",
    "surfaces": "Surfaces",
    "lessons": "Lessons",
}


def main() -> None:
    folder = Path(__file__).resolve().with_name("pages")
    pages = [
        st.Page(
            folder / f"{address.replace('-', '_')}.py",
            title=title,
            url_path=address,
            default=address == "linear",
        )
        for address, title in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    frame.dress(page.title)
    with priority.urgently():
        page.run()


app = st.App(main, routes=routes(), lifespan=lifespan)

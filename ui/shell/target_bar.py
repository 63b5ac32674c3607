"""Above the stage: what is predicted from what, since on an own table that begins as a guess."""

import streamlit as st

from core.wording import count
from ui.sidebar.data import ColumnChoice


def show(choice: ColumnChoice) -> None:
    with st.container(key="predicting", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.text("Predicting" + " the logarithm of" * choice.is_logged)
        width = min(max(9 * len(choice.target) + 60, 130), 320)
        choice.target_control(label_visibility="collapsed", width=width)
        st.text("from")
        with st.popover(count(len(choice.features), "column"), key="columns"):
            choice.features_control(width=440)

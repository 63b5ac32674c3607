"""The four views as one Plotly figure with animation frames."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

random = np.random.default_rng(0)
x = random.normal(size=97)
y = 2 + 3 * x + random.normal(size=97)
axis = np.linspace(-1, 6, 50)
costs = ((axis[None, :, None] + axis[:, None, None] * x - y) ** 2).mean(axis=2) / 2
path = (1 - 0.97 ** np.arange(200))[:, None] * np.array([2, 3])
heights = ((path[:, :1] + path[:, 1:] * x - y) ** 2).mean(axis=1) / 2


def moving(step: int) -> list[go.Scatter | go.Scatter3d]:
    a, b = path[: step + 1].T
    return [
        go.Scatter(x=[-3, 3], y=[a[-1] - 3 * b[-1], a[-1] + 3 * b[-1]]),
        go.Scatter3d(x=a, y=b, z=heights[: step + 1], mode="lines"),
        go.Scatter(x=a, y=b),
        go.Scatter(y=heights[: step + 1]),
    ]


figure = make_subplots(2, 2, specs=[[{}, {"type": "scene"}], [{}, {}]])
figure.add_traces(moving(0), rows=[1, 1, 2, 2], cols=[1, 2, 1, 2])
figure.add_scatter(x=x, y=y, mode="markers", row=1, col=1)
figure.add_surface(x=axis, y=axis, z=costs, showscale=False, row=1, col=2)
figure.add_contour(x=axis, y=axis, z=costs, showscale=False, row=2, col=1)
figure.frames = [go.Frame(data=moving(step), traces=[0, 1, 2, 3]) for step in range(200)]
play = [None, {"frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}]
buttons = [{"label": "Play", "method": "animate", "args": play}]
figure.update_layout(height=620, updatemenus=[{"type": "buttons", "buttons": buttons}])
st.set_page_config(layout="wide")
st.plotly_chart(figure, config={"showSendToCloud": False})

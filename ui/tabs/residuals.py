from core.numerics.arrays import Indices, Vector
from ui.panels.axes import label
from ui.panels.wire import Json


def residual_plot(
    fitted: Vector, residuals: Vector, lines: Indices, titles: tuple[str, str]
) -> Json:
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": fitted,
        "y": residuals,
        "customdata": lines,
        "marker": {"color": "#6f86a8"},
        "hovertemplate": "line %{customdata}: %{y:.4g}<extra></extra>",
    }
    layout = {
        "xaxis": {"title": {"text": label(titles[0])}},
        "yaxis": {"title": {"text": titles[1]}, "zerolinecolor": "#009469", "zerolinewidth": 2},
        "height": 320,
        "margin": {"t": 10},
    }
    return {"data": [points], "layout": layout}

import base64
import io
from collections.abc import Sequence

from PIL import Image

_FRAME_MILLISECONDS = 130
_LAST_FRAME_MILLISECONDS = 2000
_MOST_PIXELS = 200_000_000


def _picture(url: str) -> Image.Image:
    content = base64.b64decode(url.partition(",")[2])
    return Image.open(io.BytesIO(content), formats=["PNG"]).convert("RGBA")


def assemble(background: str, layers: Sequence[str]) -> bytes:
    """The stage's still picture under each moving layer, all given as data URLs."""
    still = _picture(background)
    if still.width * still.height * len(layers) > _MOST_PIXELS:
        raise ValueError("too large")
    frames = [Image.alpha_composite(still, _picture(layer)).convert("RGB") for layer in layers]
    # One palette for all keeps the colours from flickering and lets frames be stored as changes.
    palette = frames[len(frames) // 3].quantize(255, Image.Quantize.MEDIANCUT)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [_FRAME_MILLISECONDS] * len(rest) + [_LAST_FRAME_MILLISECONDS]
    output = io.BytesIO()
    first.save(output, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return output.getvalue()

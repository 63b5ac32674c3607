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


def _palette_of(early: Image.Image, last: Image.Image) -> Image.Image:
    """Half is for the common colours, which are pale tints, and half for the marks' rare ones."""
    both = Image.new("RGB", (last.width, 2 * last.height))
    both.paste(early)
    both.paste(last, (0, last.height))
    colors: list[int] = []
    for method in Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE:
        colors += both.quantize(127, method).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette(colors)
    return palette


def assemble(background: str, layers: Sequence[str]) -> bytes:
    """The stage's still picture under each moving layer, all given as data URLs."""
    still = _picture(background)
    if still.width * still.height * len(layers) > _MOST_PIXELS:
        raise ValueError("too large")
    frames = [Image.alpha_composite(still, _picture(layer)).convert("RGB") for layer in layers]
    # One palette for all keeps the colours from flickering and lets frames be stored as changes.
    palette = _palette_of(frames[len(frames) // 3], frames[-1])
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [_FRAME_MILLISECONDS] * len(rest) + [_LAST_FRAME_MILLISECONDS]
    output = io.BytesIO()
    first.save(output, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return output.getvalue()

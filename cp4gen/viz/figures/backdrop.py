"""What lies behind a map: land, a stipple of other cases' places, and a scale bar. Nothing is fetched."""

import base64
import io
import math

import numpy as np
from PIL import Image

from cp4gen.core.arrays import Floats
from cp4gen.core.geometry.earth import borough_centres, km_a_degree, shores_within
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import round_below
from cp4gen.viz.figures.theme import Part

# The browser widens the view to fill its panel, so the backdrop covers this many views across and up.
_LAND_COVER, _STIPPLE_COVER = np.array([3.6, 2.4]), np.array([2.6, 1.5])
# Steps across the view's longer side, which is about 400 pixels on a screen.
_LAND_STEPS, _STIPPLE_STEPS = 420, 560
_LAND, _SHORE = "rgba(150,146,128,0.15)", "rgba(123,135,148,0.5)"
_STIPPLE_OPACITIES = bytes([0, 105, 130, 160])


def degree_units(view: Floats) -> Floats:
    """The degrees of longitude and of latitude in a km, at the middle of the view (2, 2)."""
    return 1 / km_a_degree(float(np.clip(view[1].mean(), -80, 80)))


def backdrop(view: Floats, crowd: Floats | None) -> dict[str, list[Part]]:
    """One panel's traces, shapes, images and annotations."""
    units = degree_units(view)
    side = units * (np.ptp(view, axis=1) / units).max()  # of the square that holds the view
    box = _around(view, side * _LAND_COVER)
    shores = shores_within(box, view)
    land = "".join(_path(shore.points, side / _LAND_STEPS) for shore in shores)
    names = borough_centres() if any(shore.name for shore in shores) else {}
    names = {name: centre for name, centre in names.items() if name != "Manhattan"}  # too narrow for it
    looks = {"type": "path", "layer": "below", "fillcolor": _LAND, "line": {"color": _SHORE, "width": 0.6}}
    bar, length = _scale_bar(view, units)
    return {
        "shapes": [*([looks | {"path": land, "name": "land"}] if land else []), bar],
        "images": [] if crowd is None else _stipple(crowd, _around(view, side * _STIPPLE_COVER)),
        "annotations": [length],
        "data": [
            {"type": "scatter", "mode": "text", "name": "boroughs", "hoverinfo": "skip"}
            | {"x": [x for x, _ in names.values()], "y": [y for _, y in names.values()]}
            | {"text": [name.upper() for name in names], "textfont": {"size": 10, "color": theme.MUTED}}
        ],
    }


def _around(view: Floats, sides: Floats) -> Floats:
    return np.asarray(view.mean(axis=1)[:, None] + sides[:, None] * [-0.5, 0.5])


def _path(points: Floats, step: Floats) -> str:
    """An outline with no more points than the screen can show."""
    import shapely

    if (np.ptp(points, axis=0) < 2.5 * step).all():
        return ""
    simple = shapely.simplify(shapely.linestrings(points / step), 0.8, preserve_topology=False)
    points = step * shapely.get_coordinates(simple)
    digits = max(0, 1 - math.floor(math.log10(step.min())))
    return "M" + "L".join(f"{x},{y}" for x, y in points.round(min(digits, 4)).tolist()) + "Z"


def _stipple(crowd: Floats, box: Floats) -> list[Part]:
    """The places (count, 2) as one picture: tens of thousands of markers would stall the browser."""
    width, height = size = np.rint(_STIPPLE_STEPS * _STIPPLE_COVER).astype(int)
    cells = np.floor((crowd - box[:, 0]) / np.ptp(box, axis=1) * size)
    across, up = cells[((cells >= 0) & (cells < size)).all(axis=1)].astype(int).T
    if not len(across):
        return []
    counts = np.bincount((height - 1 - up) * width + across, minlength=width * height)
    shades = np.array([0, 1, 2, 2, 3], np.uint8)[np.minimum(counts, 4)]
    image, file = Image.frombytes("P", (int(width), int(height)), shades.tobytes()), io.BytesIO()
    image.putpalette(bytes.fromhex(theme.MUTED[1:]) * 4)
    image.save(file, "png", bits=2, transparency=_STIPPLE_OPACITIES, compress_level=3)
    source = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    place = {"x": box[0, 0], "y": box[1, 1], "sizex": np.ptp(box[0]), "sizey": np.ptp(box[1])}
    return [place | {"source": source, "sizing": "stretch", "layer": "below"}]


def _scale_bar(view: Floats, units: Floats) -> tuple[Part, Part]:
    """A round distance near a sixth of the view, in its lower left corner."""
    km = round_below((np.ptp(view, axis=1) / units).max() / 5)
    left, foot = view[:, 0] + np.ptp(view, axis=1) * 0.04
    ends = {"x0": left, "x1": left + km * units[0], "y0": foot, "y1": foot}
    text = f"{km:,g} km" if km >= 1 else f"{1000 * km:g} m"
    label = {"x": left + km * units[0] / 2, "y": foot, "yanchor": "bottom", "text": text}
    return (
        ends | {"type": "line", "name": "scale", "line": {"color": theme.MUTED, "width": 2}},
        label | {"font": {"size": 11, "color": theme.MUTED}},
    )

"""Translucent ellipsoids to rotate."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from cp4gen.core.arrays import Floats, Ints
from cp4gen.core.geometry.contours import Contour
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.marks import domain, suffix
from cp4gen.viz.figures.panel import Panel, analogue_traces, placed, point_traces
from cp4gen.viz.figures.theme import Figure, Part, Trace

_CORNERS = np.array(list(itertools.product([0, 1], repeat=3)))
_SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_BOX_FACES = np.concatenate([_SIDES[:, :3], _SIDES[:, [0, 2, 3]]])


def draw_3d(panels: Sequence[Panel], outputs: list[Part], ranges: Floats, units: Floats) -> Figure:
    spans = np.ptp(ranges, axis=1) / units
    # As large as the panel's height allows, or its width, across which the floor's diagonal lies.
    sides = spans * min(1.05 / spans[2], (1.6 if len(panels) < 3 else 1.35) / np.hypot(*spans[:2]))
    axes = {f"{letter}axis": axis for letter, axis in zip("xyz", outputs, strict=True)}
    eye = {"x": 1.54, "y": 1.12, "z": 0.24}
    traces: list[Trace] = []
    layout: Part = {}
    if len(panels) > 2:  # narrow panels would cut off the upright axis's name, so it stands once, at the left
        axes["zaxis"] = axes["zaxis"] | {"title": {"text": ""}}
        edge = {"xref": "paper", "yref": "paper", "x": 0, "y": 0.6, "xanchor": "center", "textangle": -90}
        layout["annotations"] = [
            edge | {"yanchor": "middle", "text": outputs[2]["title"]["text"], "font": {"size": 12}}
        ]
    for i, panel in enumerate(panels):
        traces += [trace | {"scene": f"scene{suffix(i)}"} for trace in _traces(panel, ranges)]
        looks = ("◆", theme.COVERED, 30) if panel.picture.covered else ("✖", theme.MISSED, 22)
        layout[f"scene{suffix(i)}"] = axes | {
            "domain": {"x": domain(i, len(panels)), "y": [0, 1]},
            "annotations": [pin(outcome, *looks) for outcome in panel.picture.outcomes],
            "aspectmode": "manual",
            "aspectratio": dict(zip("xyz", sides.tolist(), strict=True)),
            "camera": {"eye": eye, "center": {"x": 0, "y": 0, "z": -0.15}},
        }
    return theme.figure(traces, margin={"l": 8, "r": 12, "t": 30, "b": 0}, **layout)


def pin(point: Floats, text: str, colour: str, size: int) -> Part:
    """Text at a point of the scene. Unlike a marker, it stays in front of the translucent pieces."""
    font = {"color": colour, "size": size, "shadow": "auto"}
    return dict(zip("xyz", point.tolist(), strict=True)) | {"text": text, "font": font, "showarrow": False}


def _traces(panel: Panel, ranges: Floats) -> list[Trace]:
    picture, palette = panel.picture, theme.CLUSTER_COLOURS
    count = len(picture.slots)
    points, faces = _sphere(16 if count <= 6 else 9 if count <= 40 else 6)
    vertices = picture.surfaces(points).swapaxes(1, 2).reshape(-1, 3)
    faces = (faces + len(points) * np.arange(count)[:, None, None]).reshape(-1, 3)
    shades = np.repeat(picture.slots % len(palette), len(points))
    if picture.is_box or picture.is_whole:
        box = np.where(np.isfinite(picture.bounds), picture.bounds, ranges)
        vertices, faces, shades = np.take_along_axis(box.T, _CORNERS, axis=0), _BOX_FACES, np.zeros(8, int)
    colours = palette if picture.clusters is not None else (panel.colour,) * len(palette)
    # float32 halves the text sent, and WebGL has no more; far from 0 it would lose the shape.
    if (np.abs(ranges).max(axis=1) < 100 * np.ptp(ranges, axis=1)).all() and 1e-20 < np.ptp(ranges) < 1e20:
        vertices = vertices.astype(np.float32)
    mesh = {
        "type": "mesh3d",
        **placed(vertices, "xyz"),
        **placed(faces, "ijk"),
        "intensity": shades,
        "colorscale": [[i / (len(palette) - 1), colour] for i, colour in enumerate(colours)],
        "cmin": 0,
        "cmax": len(palette) - 1,
        "showscale": False,
        "opacity": 0.3 if count <= 6 else 0.2 if count <= 15 else 0.11,
        "flatshading": picture.is_box,
        "lighting": {"ambient": 0.8, "diffuse": 0.45, "specular": 0.25, "roughness": 0.5},
        "hoverinfo": "skip",
    }
    if picture.contour is not None:
        mesh = _surface(picture.contour, panel.colour) | {key: mesh[key] for key in ("lighting", "hoverinfo")}
    marks = analogue_traces(panel, "xyz", 1.6) + point_traces(panel, "xyz", (3, 2))
    return [mesh, *(trace | {"type": "scatter3d"} for trace in marks)]


def _surface(contour: Contour, colour: str) -> Trace:
    grid = np.reshape(np.meshgrid(*contour.lines, indexing="ij"), (3, -1))
    heights = contour.heights.ravel() / np.abs(contour.heights).max()
    return placed(grid.T, "xyz") | {
        "type": "isosurface",
        "value": heights.astype(np.float32),
        "isomin": 0,
        "isomax": 0,
        "surface": {"count": 1},
        "caps": {axis: {"show": False} for axis in "xyz"},
        "colorscale": [[0, colour], [1, colour]],
        "showscale": False,
        "opacity": 0.3,
    }


@functools.cache
def _sphere(rings: int) -> tuple[Floats, Ints]:
    """Points on the unit sphere, ring by ring, and the triangles between them."""
    around = 2 * rings
    ring, step = np.divmod(np.arange((rings + 1) * around), around)
    down, turn = np.pi * ring / rings, np.pi * step / rings
    points = np.column_stack([np.sin(down) * np.cos(turn), np.sin(down) * np.sin(turn), np.cos(down)])
    here, beside = (ring * around + step)[:-around], (ring * around + (step + 1) % around)[:-around]
    lower = np.column_stack([here, here + around, beside + around])[:-around]
    upper = np.column_stack([here, beside + around, beside])[around:]
    return points, np.concatenate([lower, upper])

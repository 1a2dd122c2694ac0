"""Rebuild the maps' shores: `python sample_data/build_maps.py LAND-50M.json`. See README.md."""

import sys
from collections.abc import Iterable
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import shapely

FOLDER = Path(__file__).with_name("maps")


def write(name: str, shapes: Iterable[tuple[str, shapely.Polygon]], decimals: int) -> None:
    """Each shape's outline, left out where it is too small to show at this many decimals of a degree."""
    step = 10.0**-decimals
    rings: list[pd.DataFrame] = []
    for title, shape in shapes:
        if shape.area > 50 * step**2:
            lon, lat = shapely.get_coordinates(shape.exterior.simplify(1.5 * step)).round(decimals).T
            rings.append(pd.DataFrame({"name": title, "ring": len(rings), "lon": lon, "lat": lat}))
    packing = {"method": "gzip", "mtime": 0}
    pd.concat(rings).to_csv(FOLDER / name, index=False, lineterminator="\n", compression=packing)


def flattened(ring: shapely.LinearRing) -> shapely.Polygon:
    """A ring on the globe as a plane shape: unbroken at 180°, and closed at the pole if it goes round it."""
    lon, lat = shapely.get_coordinates(ring).T
    lon = np.unwrap(lon, period=360)
    if abs(lon[-1] - lon[0]) > 180:
        lon, lat = np.append(lon, [lon[-1], lon[0]]), np.append(lat, [-90, -90])
    return shapely.Polygon(np.column_stack([lon, lat]))


def main(path: str) -> None:
    FOLDER.mkdir(exist_ok=True)
    land = shapely.get_parts(geopandas.read_file(path).geometry)
    # Antarctica's shore is the hole in a ring about the pole.
    shores = [part.interiors[0] if part.bounds[3] < -89 else part.exterior for part in land]
    write("world.csv.gz", [("land", flattened(shore)) for shore in shores], 2)
    city = geopandas.read_file(Path(geopandas.__file__).with_name("datasets") / "nybb_16a.zip")
    islands = city.to_crs("EPSG:4326").explode(index_parts=False)
    write("new_york.csv.gz", zip(islands.BoroName, islands.geometry, strict=True), 4)


if __name__ == "__main__":
    main(*sys.argv[1:])

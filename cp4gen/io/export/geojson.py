"""2-d sets as GeoJSON (RFC 7946): a feature for each case, with its set's outline."""

import json
from collections.abc import Sequence

import numpy as np

from cp4gen.calibrate.prediction import Prediction
from cp4gen.core.errors import InputError
from cp4gen.core.outputs import are_degrees, places_in
from cp4gen.io.export.tables import sets_table


def sets_geojson(prediction: Prediction, outputs: Sequence[int] | None = None) -> str:
    """Of the sets' projections onto two `outputs`. An empty or unbounded set has no geometry.

    The properties are the case's row of the bounds' table.
    """
    import shapely
    from shapely.affinity import translate

    data = prediction.data
    order = list(range(len(data.outputs)) if outputs is None else outputs)
    if len(order) != 2:
        raise InputError(f"GeoJSON holds sets of 2 outputs, not {len(order)}. Write CSV or JSON.")
    places = places_in([data.outputs[j] for j in order])
    order = [order[j] for j in places[0]] if places else order
    on_earth = bool(places) and are_degrees(data.ensembles[:, :, order])
    globe = shapely.box(-180, -90, 180, 90)
    table = sets_table(prediction, "case").assign(unbounded=[np.isinf(b).any() for b in prediction.bounds])
    rows = json.loads(table.to_json(orient="records", date_format="iso", double_precision=15))
    features, shapes = [], prediction.sets.project(order).to_shapely()
    for row, shape, bounds in zip(rows, shapes, prediction.bounds[:, order], strict=True):
        shape = shape.intersection(shapely.box(*bounds.T.ravel())) if shape else shapely.Polygon()
        if on_earth and shape:  # longitudes run from −180 to 180, so it is cut at the antimeridian
            shape = shapely.union_all([translate(shape, turn).intersection(globe) for turn in (-360, 0, 360)])
        whole = shapely.MultiPolygon([each for each in shapely.get_parts(shape) if each.area > 0])
        geometry = shapely.orient_polygons(whole).__geo_interface__ if whole else None
        features.append({"type": "Feature", "geometry": geometry, "properties": row})
    axes = [data.outputs[j] for j in order]
    return json.dumps({"type": "FeatureCollection", "axes": axes, "features": features}, allow_nan=False)

"""How large sets are, in words and in units that people know."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Floats
from cp4gen.core.geometry.earth import area_unit, km_a_degree, square_km
from cp4gen.core.geometry.pictures import Picture
from cp4gen.core.outputs import places_in
from cp4gen.core.sets import PredictionSets
from cp4gen.core.sets.transforms import TransformedSets
from cp4gen.core.words import counted
from cp4gen.study.store import cached_call
from cp4gen.study.study import Study
from cp4gen.viz.figures.maps import area_words, is_map
from cp4gen.viz.figures.theme import number, size_word


def set_in_words(one: PredictionSets, picture: Picture, names: Sequence[str]) -> str:
    """One case's set by its size and pieces, for a panel's title."""
    pieces = counted(int(one.complexity()[0]), "piece")
    if picture.dimensions == 2 and is_map(names, picture):
        return f"area {area_words(square_km(picture))}, {pieces}"
    value, error = float(one.volume()[0]), float(one.volume_error()[0])
    # A smaller error cannot move the three digits that are shown.
    rough = re.sub(r"e\+?(-?)0*", r"e\1", f"{float(f'{error:.1g}'):,g}")
    size = f"{number(value)} ± {rough}" if error > 1e-4 * value else number(value)
    transforms = one.nested.transforms if isinstance(one, TransformedSets) else (None,) * picture.dimensions
    return f"{size_word(transforms)} {size}, {pieces}"


def size_unit(study: Study) -> tuple[float, str]:
    """The factor by which a study's volumes are shown, and what they are then called: places go in km²."""
    transforms = study.transforms
    unit = None if any(transforms) else cached_call(study.store, area_unit, study.data)
    return (unit[0], f"area in {unit[1]}") if unit else (1.0, size_word(transforms))


def is_placed(study: Study) -> bool:
    """Whether the study's outputs are one place, whose areas are shown in km²."""
    return size_unit(study)[1] != size_word(study.transforms)


def case_unit(study: Study, members: Floats) -> float:
    """The factor by which the volume of a case with these members (M, d) is shown."""
    if not is_placed(study):
        return 1.0
    ((_, latitude),) = places_in(study.data.outputs)
    return float(km_a_degree(float(np.nanmean(members[:, latitude]))).prod())


def in_unit(row: Mapping[str, float], unit: float) -> dict[str, float]:
    """A sweep's row, with its volumes times the factor that `size_unit` gives."""
    return {name: unit * value if "volume" in name else value for name, value in row.items()}


def in_shown_unit(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """A table of the study's data, with its volumes as `size_unit` shows them."""
    unit = size_unit(study)[0]
    return table.assign(**{name: unit * table[name] for name in table.columns if "volume" in name})

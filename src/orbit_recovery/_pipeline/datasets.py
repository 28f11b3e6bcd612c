"""A user's observation file, entering the pipeline where simulated ones do."""

import xarray as xr

from .._files.datasets import SigmaChoice, load_user_data
from .._files.reading import Layout
from .._groups.names import parse_group, split_group_name
from .observations import point_table


def import_observations(
    *,
    name: str,
    file: str,
    group: str,
    sigma: SigmaChoice,
    variable: str | None,
    observations_in: Layout | None,
    seed: int,
) -> xr.Dataset:
    data = load_user_data(file, parse_group(group), sigma, variable, observations_in)
    family, p = split_group_name(group)
    point = p, 0, data.noise_level(), len(data.y)
    table = point_table({"experiment": name, "group": family}, [point], [[seed]])
    y = data.y.view("u1") if data.y.dtype == bool else data.y
    return table.assign(y=(("observation", "coordinate"), y)).assign_attrs(
        sigma_source=data.sigma_source
    )

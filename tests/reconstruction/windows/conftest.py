import numpy as np
import pytest

import pinn_apps
from benchmarks import exact_flows
from benchmarks.turbulence import wandering_vortices


@pytest.fixture(scope="session")
def wandering():
    """The columns of a table: 40 sensors in vortices of viscosity 0.002, at these times."""

    def columns(times):
        points = exact_flows.at_times(np.random.default_rng(0).uniform(0, 3, (40, 2)), times)
        fields = wandering_vortices(points, 0.002)
        return dict(zip("xyt", points.T, strict=True)) | {"u": fields["u"], "v": fields["v"]}

    return columns


@pytest.fixture(scope="session")
def record(wandering, short):
    """Nothing asks for its windows. The reading at row 1,234 is spurious."""
    columns = wandering(np.linspace(0, 12, 81))
    columns["u"][1234] += 5
    readings = pinn_apps.Measurements.from_arrays(**columns)
    recipe = short(700, pace={"slowest": 1}, windows={"changes": 9})
    return pinn_apps.reconstruct(readings, nu=0.002, box=(0, 3, 0, 3), recipe=recipe, workers=0)

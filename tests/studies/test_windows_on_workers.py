import numpy as np
import pytest

import pinn_apps
from benchmarks import exact_flows


@pytest.mark.slow
@pytest.mark.parametrize("where", ["processes", "cluster"])
def test_a_long_record_is_the_same_wherever_its_windows_run(where, request, tmp_path, monkeypatch):
    """The body's file is not where a cluster's workers are."""
    points = exact_flows.at_times(np.random.default_rng(0).uniform(0, 3, (30, 2)), np.linspace(0, 3, 31))
    fields = exact_flows.taylor_green(points, 0.1, (1, 0))
    readings = pinn_apps.Measurements.from_arrays(
        **dict(zip("xyt", points.T, strict=True)), u=fields["u"], v=fields["v"]
    )
    recipe = {"hidden": [8, 8], "stages": [{"optimiser": "soap", "steps": 20}]}
    options = {"nu": 0.1, "recipe": recipe, "window": 2, "strict": False}
    workers = {"workers": 2}
    if where == "cluster":
        workers = {"scheduler": request.getfixturevalue("cluster").address}
        monkeypatch.chdir(tmp_path)
        (tmp_path / "body.csv").write_text("x,y\n1,1\n1.3,1\n1.3,1.2\n1,1.2\n")
        options["body"] = "body.csv"
    here, there = (pinn_apps.reconstruct(readings, **options, **each) for each in ({"workers": 0}, workers))
    assert len(there.windows) == 2
    np.testing.assert_equal(there.evaluate(points), here.evaluate(points))
    assert there.summary() | {"solve_seconds": 0} == here.summary() | {"solve_seconds": 0}

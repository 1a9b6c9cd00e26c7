"""Figures and VTK files of flows that are known in closed form."""

from types import SimpleNamespace
from xml.etree import ElementTree

import meshio
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

from geometry.wake.body import Body
from pinn_apps.reconstruction.output import panels
from pinn_apps.reconstruction.output.comparison import draw_comparison
from pinn_apps.reconstruction.output.grids import Grid, middle_time
from pinn_apps.reconstruction.output.plots import animate, draw_figures
from pinn_apps.reconstruction.output.vtk import write_vtk
from pinn_apps.reconstruction.sensors.region import Region
from pinn_apps.reconstruction.validation.stored_flows import stored_flow
from pinn_apps.training.history import History


def known_flow(low, high, space, body=None, pressure=True):
    """Each velocity component is a coordinate, and the pressure is the last one."""
    region = Region(np.array(low, float), np.array(high, float), space, (body,) if body else ())
    quantities = (*"uvw"[:space], *"p" * pressure)

    def evaluate(points):
        points = np.where(region.fluid(points)[:, None], points, np.nan)
        return dict(zip(quantities, [*points.T[:space], points[:, -1]], strict=False))

    flow = SimpleNamespace(
        region=region,
        middle_time=middle_time(region),
        windows_at=lambda time: (flow,),
        quantities=quantities,
        evaluate=evaluate,
        vorticity=lambda points: points[:, 0] if space == 2 else points[:, :3],
        gradients=lambda points: {f"d{u}_d{x}": points[:, 0] for u in "uvw" for x in "xyz"},
        uncertainty=lambda points: points[:, 0] ** 2,
        sensors=region.low[None, :space],
        history=History(2, {"velocity": [1, 0.1]}),
        viscosity_history=None if pressure else np.array([1, 0.1]),
        nu=None,
        settings=SimpleNamespace(rho=1),
        units="SI",
        doubt=None,
        forces_error=None,
        wall_pressure_error=None,
        pressure_error=0.2 if pressure else None,
        pressure_trusted=False,
        pressure_includes_turbulence=False,
        pressure_uncertainty=lambda points: points[:, 1] ** 2,
        stresses=lambda points: {},
        kept=SimpleNamespace(sample={}),
    )
    return flow


def test_a_vtk_series_has_its_times_and_leaves_out_the_body(tmp_path):
    flow = known_flow([0, 0, 1.7e9], [4, 2, 1.7e9 + 0.5], 2, Body.circle(1, 1, 0.5))
    frames = ElementTree.parse(write_vtk(flow, tmp_path, frames=3)).findall("Collection/DataSet")
    assert [float(frame.get("timestep")) - 1.7e9 for frame in frames] == [0, 0.25, 0.5]
    mesh = meshio.read(tmp_path / frames[1].get("file"))
    np.testing.assert_allclose(mesh.point_data["velocity"], mesh.points, rtol=1e-6)
    names = "pressure", "vorticity", "uncertainty", "pressure_uncertainty"
    assert all(np.isfinite(mesh.point_data[name]).all() for name in names)
    x, y = mesh.points[mesh.cells_dict["quad"]].T[:2]
    areas = (x * np.roll(y, -1, 0) - y * np.roll(x, -1, 0)).sum(0) / 2
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(8 - np.pi / 4, rel=0.01)


def test_hexahedra_have_their_corners_in_the_order_of_vtk(tmp_path):
    mesh = meshio.read(write_vtk(known_flow([0, 0, 0], [1, 1, 1], 3, pressure=False), tmp_path, nodes=27))
    corners = mesh.points[mesh.cells_dict["hexahedron"]]
    order = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]]
    assert (2 * (corners - corners[:, :1])).tolist() == [order] * 8
    assert "pressure" not in mesh.point_data


def test_a_colour_lies_at_the_place_of_its_value():
    flow = known_flow([0, -1], [4, 1], 2)
    cut = Grid.over(flow.region, (0, 1), 10_000, {})
    values = cut.points(None) @ [1, 10]
    drawn = Figure()
    (image,) = panels.lay_out(
        flow, drawn, [[panels.Panel(cut, values, panels.Scale.of("", "gray", [values]))]]
    )
    x, y = image.axes.transData.transform((3, 0.5))
    assert image.get_cursor_data(SimpleNamespace(x=x, y=y)) == pytest.approx(8, abs=0.2)


def test_a_pressure_that_is_not_determined_is_not_drawn(tmp_path):
    draw_figures(known_flow([1, 0, 0], [5, 1, 1], 3, pressure=False), tmp_path)
    drawn = {path.stem for path in tmp_path.iterdir()}
    assert drawn == {"velocity", "vorticity", "uncertainty", "history", "viscosity"}


def test_an_unsteady_flow_is_drawn_and_animated(tmp_path):
    flow = known_flow([0, 0, 0], [4, 2, 1], 2, Body.circle(1, 1, 0.5))
    draw_figures(flow, tmp_path)
    animate(flow, tmp_path / "flow.gif", frames=3)
    assert (tmp_path / "pressure.png").exists()
    with Image.open(tmp_path / "flow.gif") as film:
        assert film.n_frames == 3
        first, _, last = (np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(film))
    # The pressure is the time, so its panel changes, and nothing else does but the title.
    assert 0.15 < (abs(first - last) > 40).any(axis=2).mean() < 0.5
    vorticity = slice(50, len(first) // 2 - 20)
    assert (first[vorticity] == last[vorticity]).all()


@pytest.mark.parametrize("name", ["cylinder", "ship"])
def test_the_stored_flows_are_drawn_beside_a_result(name, tmp_path):
    truth = stored_flow(name)
    span = [] if truth.times is None else truth.times[[0, -1]].tolist()
    ends = [*truth.box, *span]
    draw_comparison(known_flow(ends[::2], ends[1::2], len(truth.grid)), truth, tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as picture:
        assert np.ptp(np.asarray(picture.convert("RGB")), axis=2).mean() > 10  # in colour, so not blank

"""Gradients, statistics and gridded fields, against Taylor-Green vortices in a stream."""

import dataclasses
from types import SimpleNamespace

import meshio
import numpy as np
import pytest
import xarray as xr

from benchmarks import exact_flows
from pinn_apps import InputError, Measurements, read_measurements, reconstruct
from pinn_apps.reconstruction.output.dataset import write_netcdf
from pinn_apps.reconstruction.output.statistics import spectra, time_statistics
from pinn_apps.reconstruction.output.vtk import write_vtk
from pinn_apps.reconstruction.sensors.region import Region


def exact(points):
    return exact_flows.taylor_green(points, 0.1, (1, 0))


def exact_slope(points, name, axis):
    step = 1e-5 * np.eye(3)["xyt".index(axis)]
    return (exact(points + step)[name] - exact(points - step)[name]) / 2e-5


def error(found, true):
    return np.linalg.norm(found - true) / np.linalg.norm(true)


def test_gradients_are_those_of_the_true_flow(vortex_flow, snapshot):
    found = vortex_flow.gradients(snapshot[0])
    assert found.keys() == {f"d{name}_d{axis}" for name in "uvp" for axis in "xyt"} - {"dp_dt"}
    for key, slope in found.items():
        assert error(slope, exact_slope(snapshot[0], key[1], key[-1])) < 0.05, key


def test_the_dataset_has_the_true_fields_on_the_given_lines(vortex_flow):
    fields = vortex_flow.to_xarray(x=np.linspace(0.3, 2.7, 9), y=np.linspace(0.3, 2.7, 7), t=0.9)
    assert fields.u.dims == ("t", "y", "x")
    table = fields.to_dataframe().reset_index()
    points = table[["x", "y", "t"]].to_numpy()
    (ux, uy), (vx, vy) = ([exact_slope(points, name, axis) for axis in "xy"] for name in "uv")
    for name, true in {"u": exact(points)["u"], "vorticity": vx - uy, "Q": ux * vy - uy * vx}.items():
        assert error(table[name], true) < 0.05, name
    np.testing.assert_allclose(table.p, vortex_flow.evaluate(table)["p"], atol=1e-5)
    np.testing.assert_allclose(table.uncertainty, vortex_flow.uncertainty(points), rtol=1e-3)
    assert np.isnan(vortex_flow.to_xarray(x=9, t=1).u).all()
    with pytest.raises(InputError, match="no z"):
        vortex_flow.to_xarray(z=0)


def test_the_file_has_units_and_the_verdict_and_can_be_read_back(vortex_flow, tmp_path):
    write_netcdf(dataclasses.replace(vortex_flow, units="SI"), tmp_path / "flow.nc", frames=2)
    with xr.open_dataset(tmp_path / "flow.nc") as fields:
        assert [fields[name].units for name in ("x", "u", "p", "Q")] == ["m", "m s-1", "Pa", "s-2"]
        assert (fields.status, fields.t.values.tolist()) == (vortex_flow.status, [0, 2])
    found = read_measurements(tmp_path / "flow.nc")
    assert found.units == "SI"
    np.testing.assert_allclose(found.velocity[:, 1], vortex_flow.evaluate(found.points)["v"], atol=1e-5)


def test_means_and_stresses_are_those_of_the_true_flow(vortex_flow):
    places = np.random.default_rng(0).uniform(0.3, 2.7, (20, 2))
    times = np.linspace(0.5, 2, 400)
    u, v = np.array([[exact(np.c_[places, np.full(20, t)])[name] for t in times] for name in "uv"])
    found = vortex_flow.statistics(places, span=(0.5, 2))
    assert error(found["u"], u.mean(0)) < 0.02
    assert error(found["uv"], (u * v).mean(0) - u.mean(0) * v.mean(0)) < 0.05
    assert vortex_flow.spectra(places[0])["p"].shape[1] == 1
    with pytest.raises(InputError, match="in the record"):
        vortex_flow.statistics(places, span=(1, 3))


@pytest.mark.parametrize("segments", [1, 3])
def test_a_wave_has_its_frequency_and_its_energy(segments):
    def evaluate(points):
        phase = 2 * np.pi * 4 * points[:, 2]
        return {"u": 5 + points[:, 0] * np.sin(phase), "v": np.sin(phase + np.pi / 3)}

    region = Region(np.zeros(3), np.array([3, 3, 10.0]), 2)
    wave = SimpleNamespace(region=region, periods=40, units="SI", quantities=("u", "v"), evaluate=evaluate)
    found = spectra(wave, [[2, 0]], None, segments)
    assert found["frequency"][found["u"].argmax()] == pytest.approx(4)
    assert found["u"].sum() * found["frequency"][1] == pytest.approx(2, rel=1e-3)
    assert time_statistics(wave, [[2, 0]], None) == pytest.approx(
        {"u": 5, "v": 0, "uu": 2, "uv": 0.5, "vv": 0.5}
    )


def test_a_steady_flow_in_3d_has_a_vector_of_vorticity_and_no_statistics(short):
    x, y, z = np.random.default_rng(0).uniform(0, 1, (3, 50))
    flow = reconstruct(
        Measurements.from_arrays(x=x, y=y, z=z, u=y, v=z, w=x), nu=1, recipe=short(5), strict=False
    )
    table = flow.to_xarray(x=[0.3, 0.6], y=0.5, z=[0.4, 0.7]).to_dataframe().reset_index()
    found = table[["vorticity_x", "vorticity_y", "vorticity_z"]]
    np.testing.assert_allclose(found, flow.vorticity(table), atol=1e-4)
    with pytest.raises(InputError, match="steady"):
        flow.statistics([0.5, 0.5, 0.5])


def test_vtk_files_from_the_dataset_are_those_from_the_flow(vortex_flow, tmp_path):
    known = write_netcdf(vortex_flow, tmp_path / "flow.nc", frames=2)
    write_vtk(vortex_flow, tmp_path / "shared", frames=3, known=known)  # the middle frame is not in it
    write_vtk(vortex_flow, tmp_path / "alone", frames=3)
    for frame in range(3):
        shared, alone = (
            meshio.read(tmp_path / name / f"vtk/flow_000{frame}.vtu").point_data
            for name in ("shared", "alone")
        )
        for name in alone:
            np.testing.assert_allclose(shared[name], alone[name], atol=1e-5)

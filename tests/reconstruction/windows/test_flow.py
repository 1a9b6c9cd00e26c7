import dataclasses
import inspect
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pinn_apps
from benchmarks import exact_flows
from benchmarks.turbulence import wandering_vortices
from pinn_apps.io import storage
from pinn_apps.reconstruction.output import panels
from pinn_apps.reconstruction.trust.assessment import MEASURED, ZERO_MEAN
from pinn_apps.reconstruction.windows.flow import WindowedFlow
from pinn_apps.reconstruction.windows.record import Seam
from pinn_apps.reconstruction.windows.warm_start import carried_on

PLACES = np.random.default_rng(1).uniform(0.2, 2.8, (200, 2))
SAVED = Path(__file__).parents[1] / "saved" / "windows-1"


def errors_at(flow, time):
    points = exact_flows.at_times(PLACES, np.array([time]))
    return exact_flows.errors(flow.evaluate(points), wandering_vortices(points, 0.002))


def changed(flow, index, **changes):
    return WindowedFlow.of(flow.record, flow.fits | {index: dataclasses.replace(flow.fits[index], **changes)})


def test_a_record_that_never_repeats_is_right_throughout(record):
    assert len(record.windows) >= 3
    assert (record.status, record.samples) == ("ok", 3240)
    errors = pd.DataFrame([errors_at(record, time) for time in np.linspace(0.2, 11.8, 30)])
    assert errors["error_velocity"].max() < 0.05
    assert errors["error_p"].median() < 0.06
    assert 1 / 3 < record.estimated_error / errors["error_velocity"].mean() < 3


def test_velocity_and_pressure_have_no_step_or_kink_at_the_joins(record):
    for window in record.record.plan:
        for time in {window.start, window.end} - {0, 12}:
            values = record.evaluate([[1, 2, time + step] for step in (-0.004, -0.002, 0, 0.002, 0.004)])
            assert np.abs(np.diff(list(values.values()), 3)).max() < 3e-5


def test_gradients_are_those_of_the_joined_flow(record):
    """The windows are set apart, so that the change of their shares is a good part of du/dt."""
    fit = record.fits[1]
    flow = changed(record, 1, scales=dataclasses.replace(fit.scales, variation=1.3 * fit.scales.variation))
    points = np.column_stack([PLACES, np.linspace(0.1, 11.9, len(PLACES))])
    slopes = flow.gradients(points)
    for axis, step in zip("xyt", 2e-3 * np.eye(3), strict=True):
        after, before = flow.evaluate(points + step), flow.evaluate(points - step)
        for name in "uv" if axis == "t" else "uvp":
            assert slopes[f"d{name}_d{axis}"] == pytest.approx((after[name] - before[name]) / 4e-3, abs=5e-3)
    assert flow.vorticity(points) == pytest.approx(slopes["dv_dx"] - slopes["du_dy"], abs=1e-4)


def test_every_method_of_one_network_that_takes_points_is_joined(record):
    points = np.array([[1, 1, 0.5], [1, 1, 11.5], [1, 1, 99], [9, 1, 5], [1, 1, np.nan]])
    methods = inspect.getmembers(pinn_apps.ReconstructedFlow, inspect.isfunction)
    names = [
        name for name, method in methods if method.__code__.co_varnames[1:2] == ("points",) and name[0] != "_"
    ]
    assert "uncertainty" in names
    for name in names:
        whole, first, last = (
            pd.DataFrame(getattr(each, name)(points))
            for each in (record, record.windows[0], record.windows[-1])
        )
        assert list(whole) == list(first)
        if not whole.empty:
            assert whole[:2].to_numpy() == pytest.approx(np.array([first.iloc[0], last.iloc[1]]), abs=1e-5)
            assert whole[2:].isna().all(axis=None)


def test_statistics_and_the_dataset_cover_the_record(record):
    true = wandering_vortices(exact_flows.at_times(np.array([[1.0, 2]]), np.linspace(0, 12, 2000)), 0.002)
    found = record.statistics([[1, 2]])
    assert (found["u"][0], found["vv"][0]) == pytest.approx((true["u"].mean(), true["v"].var()), abs=0.03)
    assert np.isfinite(record.spectra([[1, 2]])["p"]).all()
    dataset = record.to_xarray(x=[1, 2], y=[1.5])
    assert dataset.t[[0, -1]].to_numpy().tolist() == [0, 12]
    assert np.isfinite(dataset.to_dataarray()).all()


def test_a_spurious_reading_is_listed_once(record, wandering):
    columns, outliers = wandering(np.linspace(0, 12, 81)), pd.DataFrame(record.kept.outliers)
    wild = [columns[axis][1234] for axis in "xyt"]
    assert (outliers[list("xyt")] == wild).all(axis=1).sum() == 1
    assert not (pd.DataFrame(record.kept.sample)[list("xyt")] == wild).all(axis=1).any()
    assert not outliers.duplicated().any()


def test_a_bad_window_spoils_only_its_own_span(record):
    flow, bad = changed(record, 0, status="unconverged", doubt="it is bad"), record.record.plan[0]
    assert flow.status == "unconverged"
    assert flow.doubt.startswith(f"in 1 of {len(record.windows)} windows (t = 0 to {bad.end:g}): it is bad")
    assert "not to be trusted" in panels.heading(flow, "Velocity", bad.end - 0.01)
    assert "not to be trusted" not in panels.heading(flow, "Velocity", bad.end + 0.01)
    assert flow.window_table()["status"].tolist() == ["unconverged"] + ["ok"] * (len(record.windows) - 1)


def test_where_a_window_has_no_fit_its_neighbours_keep_their_whole_spans(record):
    fits = {index: fit for index, fit in record.fits.items() if index != 1}
    flow = WindowedFlow.of(dataclasses.replace(record.record, failures={1: "no memory"}, seams={}), fits)
    first, second, _ = record.record.plan[:3]
    u = flow.evaluate([[1, 1, first.end], [1, 1, (second.start + second.end) / 2]])["u"]
    assert np.isnan(u).tolist() == [False, True]
    assert (flow.status, flow.pressure_trusted) == ("unconverged", False)
    assert "no memory" in flow.doubt
    assert np.isfinite(flow.evaluate([[1, 1, flow.middle_time]])["u"]).all()


def test_two_trusted_pressures_that_disagree_are_not_trusted(record):
    trusted = {"pressure_trusted": True, "pressure_doubt": None}
    fits = {index: dataclasses.replace(fit, **trusted) for index, fit in record.fits.items()}
    assert WindowedFlow.of(record.record, fits).pressure_trusted
    fits[0] = dataclasses.replace(fits[0], settings=fits[0].settings.model_copy(update={"rho": 1.5}))
    seam = Seam.between(fits[0], fits[1])
    assert seam.pressure == pytest.approx(0.5 / np.sqrt(1.625), abs=0.05)
    flow = WindowedFlow.of(dataclasses.replace(record.record, seams={1: seam}), fits)
    assert [window.pressure_trusted for window in flow.windows[:3]] == [False, False, True]
    assert "differs by" in flow.pressure_doubt


def test_taps_in_only_some_windows_leave_no_step_in_the_pressure(record):
    scales = dataclasses.replace(record.fits[0].scales, pressure_level=1e5)
    flow = changed(record, 0, scales=scales, pressure_gauge=MEASURED)
    assert flow.pressure_gauge == ZERO_MEAN
    assert flow.evaluate([[1, 1, 1]])["p"] == pytest.approx(record.evaluate([[1, 1, 1]])["p"])


def test_weights_carried_on_give_the_same_flow_in_the_overlap(record):
    (old, new), net = record.record.plan[:2], pickle.loads(pickle.dumps(record.fits[0])).net
    times = np.linspace(new.start, old.end, len(PLACES))

    def output(window):
        scaled = (2 * (times - window.start) / (window.end - window.start) - 1) * float(net.half[-1])
        return net.evaluate(np.column_stack([PLACES / 3, scaled]))

    before = output(old)
    net.set_weights(carried_on(net.weights(), old, new))
    assert output(new) == pytest.approx(before, abs=1e-4)


def test_it_is_saved_and_pickled_whole(record, tmp_path):
    record.save(tmp_path)
    points = np.column_stack([PLACES, np.linspace(0, 12, len(PLACES))])
    for flow in pinn_apps.load(tmp_path, "reconstruction"), pickle.loads(pickle.dumps(record)):
        assert flow.summary() == record.summary()
        assert flow.history.events == record.history.events
        np.testing.assert_equal(flow.evaluate(points), record.evaluate(points))
        np.testing.assert_equal(flow.uncertainty(points), record.uncertainty(points))
    assert pd.read_csv(tmp_path / "windows.csv")["steps"].sum() == record.steps
    assert pd.read_csv(tmp_path / "history.csv")["step"].iloc[-1] == pytest.approx(record.steps, abs=200)


def test_windows_of_a_later_release_are_refused(record, tmp_path):
    facts, arrays = record._stored()
    facts["windows"]["1"]["format"] += 1
    storage.write_model(tmp_path, record.kind, facts, arrays)
    with pytest.raises(pinn_apps.InputError, match="upgrade pinn-apps"):
        pinn_apps.load(tmp_path)


def test_a_run_saved_in_format_1_still_opens():
    """Never remake this folder: it stands for the runs that users keep."""
    flow = pinn_apps.load(SAVED)
    assert (flow.status, len(flow.windows)) == ("ok", 2)
    assert max(errors_at(flow, time)["error_velocity"] for time in (0.5, 2, 3.5)) < 0.03
    assert errors_at(flow, 2)["error_p"] < 0.05
    assert 0 < flow.uncertainty([[1, 1, 2]])[0] < 0.05

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import exact_flows
from benchmarks.turbulence import wandering_vortices
from pinn_apps import InputError, Measurements
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.recipe import ReconstructionRecipe
from pinn_apps.reconstruction.settings import ReconstructionSettings
from pinn_apps.reconstruction.validation.stored_flows import stored_flow
from pinn_apps.reconstruction.windows import blend
from pinn_apps.reconstruction.windows.plan import plan

PLACES = np.random.default_rng(0).uniform(0, 3, (40, 2))


def windows_of(readings, window="auto", recipe="fast"):
    readings = readings if isinstance(readings, Measurements) else Measurements.from_arrays(**readings)
    case = ReconstructionCase.of(readings, ReconstructionSettings(nu=0.01))
    return plan(case, ReconstructionRecipe.read(recipe), window)


def vortices(points, stream=(1, 0), noise=0):
    fields, random = exact_flows.taylor_green(points, 1e-6, stream), np.random.default_rng(0)
    velocity = {name: fields[name] + noise * random.standard_normal(len(points)) for name in "uv"}
    return dict(zip("xyt", points.T, strict=True)) | velocity


@pytest.mark.parametrize("name", ["cylinder", "cylinder_long", "ship", "ship_unsteady"])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_the_stored_flows_keep_one_network(name, noise):
    assert windows_of(stored_flow(name).sensors(noise=noise)) == ()


@pytest.mark.parametrize("periods", [0.9, 1.3, 2.6, 40])
def test_a_periodic_record_keeps_one_network(periods):
    times = np.linspace(0, 2 * np.pi * periods, 700)
    assert windows_of(vortices(exact_flows.at_times(PLACES, times), noise=0.05)) == ()


def test_hundreds_of_periods_get_long_windows_that_start_from_each_other():
    windows = windows_of(vortices(exact_flows.at_times(PLACES, np.linspace(0, 400 * np.pi, 2000))))
    assert [window.follows for window in windows] == [False, True, False, True]


def test_noise_and_particles_crossing_a_steady_flow_are_no_change():
    times = np.linspace(0, 200, 1000)
    points = exact_flows.at_times(PLACES, times)
    assert windows_of(vortices(points, (0, 0), noise=0.3)) == ()
    points[:, :2] = (points[:, :2] + points[:, 2:] * [0.3, 0.17]) % 6
    assert windows_of(vortices(points, (0, 0))) == ()


def test_frames_too_far_apart_to_follow_the_flow_get_no_windows(wandering):
    times = np.random.default_rng(0).uniform(0, 1, 300)
    assert windows_of(wandering(100 * times) | {"t": np.arange(300.0).repeat(40)}) == ()


def test_windows_do_not_depend_on_units_order_noise_or_a_few_wild_vectors(wandering):
    columns, random = wandering(np.linspace(0, 60, 401)), np.random.default_rng(0)
    plain = np.array(windows_of(columns))[:, :2]
    order = random.permutation(len(columns["t"]))
    other = {name: 1e-3 * column[order] for name, column in columns.items()}
    other["t"] = 1e5 + 1e3 * columns["t"][order]
    other["u"] += 1e-4 * random.standard_normal(len(order)) + 0.01 * (random.random(len(order)) < 0.002)
    assert len(plain) > 4
    assert (np.array(windows_of(other))[:, :2] - 1e5) / 1e3 == pytest.approx(plain, abs=1)


def test_scattered_readings_get_the_windows_of_fixed_sensors(wandering):
    points = np.random.default_rng(0).uniform(0, [3, 3, 60], (40_000, 3))
    fields = wandering_vortices(points, 0.002)
    scattered = windows_of(dict(zip("xyt", points.T, strict=True)) | {"u": fields["u"], "v": fields["v"]})
    assert len(scattered) == pytest.approx(len(windows_of(wandering(np.linspace(0, 60, 401)))), abs=2)


def test_windows_are_shorter_where_the_flow_is_faster(wandering):
    times = np.linspace(0, 60, 1201)
    windows = windows_of(wandering(np.where(times < 30, times, 3 * times - 60)) | {"t": times.repeat(40)})
    slow = np.mean([end - start for start, end, _ in windows if end < 30])
    fast = np.mean([end - start for start, end, _ in windows if start > 30])
    assert slow > 1.8 * fast


def test_no_window_spans_a_pause_however_long(wandering):
    burst = np.linspace(0, 30, 201)
    times = np.append(burst, 1e6 + burst)
    windows = windows_of(wandering(np.append(burst, 40 + burst)) | {"t": times.repeat(40)})
    assert len(windows) > 4
    assert max(end - start for start, end, _ in windows) < 15


def test_the_paper_recipe_and_none_keep_one_network(wandering):
    columns = wandering(np.linspace(0, 60, 401))
    assert windows_of(columns, "none") == windows_of(columns, recipe="paper") == windows_of(columns, 60) == ()
    assert not any(window.follows for window in windows_of(columns, 10, "paper"))


@pytest.mark.parametrize(
    ("window", "message"),
    [
        (0, "positive"),
        ("long", "auto or none"),
        (np.nan, "positive"),
        (None, "auto or none"),
        (0.05, "6 intervals"),
        (0.07, "limit is 2,000"),
    ],
)
def test_a_bad_window_is_refused(window, message):
    with pytest.raises(InputError, match=message):
        windows_of(vortices(exact_flows.at_times(PLACES[:3], np.arange(15_000) / 100)), window)


def test_a_steady_flow_takes_no_window():
    with pytest.raises(InputError, match="unsteady"):
        windows_of(stored_flow("ship").sensors(), 1)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(30, 300), st.floats(8, 25), st.floats(0, 0.9), st.integers(0, 99))
def test_windows_cover_every_reading_and_their_shares_sum_to_one(frames, length, jitter, seed):
    times = np.arange(frames) + jitter * np.random.default_rng(seed).random(frames)
    windows = windows_of(vortices(exact_flows.at_times(PLACES[:4], times)), length)
    starts, ends = np.array(windows)[:, :2].T
    assert (starts[0], ends[-1]) == (times[0], times[-1])
    assert (starts[1:] < ends[:-1]).all()
    assert (ends - starts).max() < length + 4

    asked = np.random.default_rng(seed).uniform(times[0], times[-1], 500)
    total = np.zeros((2, len(asked)))
    for index, rows, weight, rate in blend.shares(windows, asked):
        assert starts[index] <= asked[rows].min() <= asked[rows].max() <= ends[index]
        total[:, rows] += weight, rate
    assert total == pytest.approx(np.outer([1, 0], np.ones(len(asked))), abs=1e-12)

"""Placements from start to end, with small networks."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.spatial.distance import pdist

import pinn_apps
from benchmarks import exact_flows, placement
from cases import place
from geometry.backend import dde
from pinn_apps.reconstruction.validation.stored_flows import stored_flow
from pinn_apps.reconstruction.windows.plan import Window

NU, SAVED = 0.025, Path(__file__).parents[1] / "saved"
DEMANDS = "--sensors 16 --exclude 0.6 1 0 0.5 --spacing 0.15 --noise 0.002"


class StopsAt(dde.callbacks.Callback):
    """Ctrl-C, in the first training or the second."""

    def __init__(self, training):
        super().__init__()
        self.left = training

    def on_train_begin(self):
        self.left -= 1

    def on_epoch_end(self):
        if not self.left and self.model.train_state.step > 20:
            raise KeyboardInterrupt


def kovasznay(places):
    fields = exact_flows.kovasznay(places, NU)
    return pd.DataFrame({"x": places[:, 0], "y": places[:, 1], "u": fields["u"], "v": fields["v"]})


@pytest.fixture(scope="module")
def recipe(short):
    return short(400, hidden=[16, 16])


@pytest.fixture(scope="module")
def folder(tmp_path_factory, recipe):
    """With a finished run, of a steady wake on the unit square."""
    folder = tmp_path_factory.mktemp("place")
    kovasznay(np.mgrid[0:1:21j, 0:1:21j].reshape(2, -1).T).to_csv(folder / "pilot.csv", index=False)
    (folder / "fixed.csv").write_text("x,y\n0.8,0.25\n0.3333333,0.9\n")
    (folder / "points.csv").write_text("x,y\n0.5,0.5\n7,7\n")
    (folder / "short.yaml").write_text(yaml.safe_dump(recipe))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert command(f"pilot.csv --nu {NU} {DEMANDS} --fixed fixed.csv --out run --probe points.csv") == 0
    return folder


@pytest.fixture
def in_a_copy(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "copy"))


def command(line):
    return place.main([*line.split(), "--recipe", "short.yaml", "--quiet"])


def test_the_sensors_meet_every_demand(folder):
    table = pd.read_csv(folder / "run/sensors.csv")
    assert list(table) == ["x", "y"] and len(table) == 16
    assert table[:2].to_numpy().tolist() == [[0.8, 0.25], [0.3333333, 0.9]]
    assert table[2:].query("x >= 0.6 and y <= 0.5").empty
    assert pdist(table).min() >= 0.15 and table.stack().between(0, 1).all()
    assert (folder / "run/sensors.png").stat().st_size > 20_000


def test_the_expected_error_is_that_of_a_reconstruction_from_the_true_flow(folder, recipe):
    placed, places = pinn_apps.load(folder / "run"), np.random.default_rng(0).uniform(0, 1, (2000, 2))
    readings = kovasznay(placed.sensors)
    readings[["u", "v"]] += np.random.default_rng(1).normal(0, 0.002, (16, 2))
    flow = pinn_apps.reconstruct(
        pinn_apps.read_measurements(readings), nu=NU, box=(0, 1, 0, 1), recipe=recipe, strict=False
    )
    true = exact_flows.kovasznay(places, NU)
    error = exact_flows.errors(flow.evaluate(places), true)["error_velocity"]
    assert error < 0.05 and 1 / 4 < placed.expected_error / error < 4
    mapped = np.linalg.norm(placed.evaluate(places)["velocity_error"]) / np.linalg.norm(
        [true["u"], true["v"]]
    )
    assert mapped == pytest.approx(placed.expected_error, rel=0.15)
    assert pd.read_csv(folder / "run/probe.csv")["velocity_error"].isna().tolist() == [False, True]


def test_a_bad_layout_is_expected_to_be_bad(folder, recipe):
    huddle = np.random.default_rng(0).uniform(0.8, 1, (16, 2))
    bad = pinn_apps.place_sensors(folder / "run", 16, fixed=huddle, noise=0.002, recipe=recipe)
    assert (bad.sensors == huddle).all()
    assert bad.expected_error > 5 * pinn_apps.load(folder / "run").expected_error


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"pilot.csv --nu {NU} --sensors 8 --out run", "in use"),
        (f"pilot.csv --nu {NU} {DEMANDS} --out run --resume", "other sensors"),
        (f"pilot.csv --nu 0.5 {DEMANDS} --fixed fixed.csv --out run --resume", "other readings"),
        ("run --sensors 8 --out run --overwrite", "would replace"),
        ("run --sensors 8 --nu 0.5", f"nu is {NU}, not 0.5"),
        ("run --sensors 8 --box 0 2 0 1", "box"),
        ("run --sensors 8 --dt 1", "--dt is for measurement files"),
        ("run pilot.csv --sensors 8", "give it alone"),
    ],
)
def test_a_run_is_not_bent_or_lost(line, message, in_a_copy, capsys):
    before = Path("run/model.npz").read_bytes()
    assert command(line) == 2
    assert message in capsys.readouterr().err and Path("run/model.npz").read_bytes() == before


def test_resuming_a_finished_run_trains_nothing(in_a_copy):
    before = Path("run/result.json").read_text()
    assert command(f"pilot.csv --nu {NU} {DEMANDS} --fixed fixed.csv --out run --resume --no-plots") == 0
    assert Path("run/result.json").read_text() == before and Path("run/sensors.png").exists()


@pytest.mark.parametrize(("training", "sensors"), [(1, 0), (2, 6)])
def test_ctrl_c_keeps_what_is_done(training, sensors, folder, short, tmp_path):
    options = {"nu": NU, "recipe": short(100, hidden=[12]), "strict": False}
    with pytest.raises(pinn_apps.Interrupted) as stopped:
        pinn_apps.place_sensors(folder / "pilot.csv", 6, callbacks=[StopsAt(training)], **options)
    stopped.value.result.save(tmp_path)
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["status"], result["sensors"], result["expected_error"]) == ("interrupted", sensors, None)
    done = pinn_apps.place_sensors(folder / "pilot.csv", 6, start=tmp_path, **options)
    assert len(done.sensors) == 6 and done.expected_error > 0


def test_a_pilot_that_is_no_flow_is_not_trusted(short):
    x, y, u, v = np.random.default_rng(0).uniform(0, 1, (4, 200))
    noise = pinn_apps.Measurements.from_arrays(x=x, y=y, u=u, v=v)
    with pytest.raises(pinn_apps.UntrustedResult, match="the pilot is not to be trusted") as raised:
        pinn_apps.place_sensors(noise, 1, nu=0.01, recipe=short(50, hidden=[12]))
    assert (raised.value.result.status, raised.value.result.sensors.shape) == ("unconverged", (1, 2))


def test_an_unsteady_flow_in_3d(short, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    points = exact_flows.at_times(np.random.default_rng(0).uniform(-1, 1, (80, 3)), np.linspace(0, 1, 6))
    columns = dict(zip("xyzt", points.T, strict=True)) | exact_flows.ethier_steinman(points, 1)
    pd.DataFrame(columns).to_csv("pilot.csv", index=False)
    Path("short.yaml").write_text(yaml.safe_dump(short(100, hidden=[12])))
    assert command("pilot.csv --nu 1 --sensors 9 --readings 4 --exclude 0,0,0.5 --out run") in (0, 3)
    table = pd.read_csv("run/sensors.csv")
    assert list(table) == ["x", "y", "z"] and np.hypot(table.x, table.y).min() > 0.5
    assert np.ptp(table.to_numpy(), axis=0).min() > 1 and Path("run/sensors.png").exists()


def test_a_long_record_is_cut_to_its_middle_window(vortices, short, monkeypatch):
    windows = [Window(start, start + 1) for start in (0, 0.5, 1)]
    monkeypatch.setattr("pinn_apps.reconstruction.placement.solve.plan", lambda *_: windows)
    with pytest.raises(pinn_apps.Interrupted) as stopped:
        pinn_apps.place_sensors(vortices, 6, nu=0.1, recipe=short(100, hidden=[8]), callbacks=[StopsAt(1)])
    region = stopped.value.result.pilot.region
    assert [region.low[-1], region.high[-1]] == pytest.approx([4 / 7, 10 / 7])


def test_saved_runs_open_and_serve_as_pilots(capsys):
    saved = pinn_apps.load(SAVED / "placement-1")
    assert saved.sensors[0].tolist() == [0.8, 0.25] and (saved.status, saved.fixed) == ("ok", 2)
    assert saved.zones[0].covers(saved.sensors).tolist() == [True] + [False] * 15
    assert 0 < saved.evaluate([0.5, 0.5])["velocity_error"][0] < 0.05
    assert saved.pilot.evaluate([0.5, 0.5])["u"] == pytest.approx(kovasznay(np.full((1, 2), 0.5)).u[0], 0.01)
    for run in SAVED.iterdir():
        assert place.main([str(run), "--sensors", "5", "--check"]) == 0
        assert json.loads(capsys.readouterr().out)["pilot"] == "run"


@pytest.mark.slow
def test_placed_sensors_halve_the_error_of_random_ones_in_the_stored_wake(tmp_path):
    truth = stored_flow("cylinder")
    ours = placement.readings(truth, placement.placed(truth, 24, tmp_path))
    flows = (
        pinn_apps.reconstruct(readings, nu=truth.nu, box=truth.box, strict=False)
        for readings in (ours, *(truth.sensors(24, 0, seed) for seed in range(7)))
    )
    errors = pd.DataFrame(truth.errors(flow.evaluate) for flow in flows)
    assert (errors.iloc[0] < errors[1:].median() / 2).all()

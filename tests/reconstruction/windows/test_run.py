import dataclasses
import json

import numpy as np
import pandas as pd
import pytest

import pinn_apps
from cases import reconstruct
from pinn_apps import Measurements
from pinn_apps.reconstruction import solve
from pinn_apps.reconstruction.windows.warm_start import WarmStart

POINTS = np.column_stack([np.ones(50), np.ones(50), np.linspace(0, 6, 50)])


@pytest.fixture(scope="module")
def options(short):
    recipe = short(8, hidden=[8], windows={"chain": 2})
    return {"nu": 0.002, "recipe": recipe, "window": 2.1, "workers": 0, "strict": False}


@pytest.fixture(scope="module")
def columns(wandering):
    """With a strong steady part, so that windows follow each other."""
    columns = wandering(np.linspace(0, 6, 41))
    return columns | {"u": columns["u"] + 3 * columns["y"]}


@pytest.fixture(scope="module")
def whole(columns, options):
    return pinn_apps.reconstruct(Measurements.from_arrays(**columns), **options)


@pytest.fixture
def fits(monkeypatch):
    """The arguments of each fit. One whose number is in `stops` raises what it finds there."""

    class Calls(list):
        stops: dict

    calls, fit = Calls(), solve.fit
    calls.stops = {}

    def watched(*arguments):
        calls.append(arguments)
        if len(calls) in calls.stops:
            raise calls.stops[len(calls)]
        return fit(*arguments)

    monkeypatch.setattr(solve, "fit", watched)
    return calls


def test_ctrl_c_keeps_the_finished_windows_and_resuming_gives_the_same_flow(
    columns, options, whole, fits, tmp_path
):
    readings, fits.stops = Measurements.from_arrays(**columns), {3: KeyboardInterrupt}
    with pytest.raises(pinn_apps.Interrupted) as stop:
        pinn_apps.reconstruct(readings, **options)
    assert stop.value.result.progress == 0.5
    stop.value.result.save(tmp_path)
    with pytest.raises(pinn_apps.InputError, match="other windows"):
        pinn_apps.reconstruct(readings, **options | {"window": 3, "start": tmp_path})
    flow = pinn_apps.reconstruct(readings, **options | {"window": "auto", "start": tmp_path})
    assert len(fits) == 5
    np.testing.assert_equal(flow.evaluate(POINTS), whole.evaluate(POINTS))

    for case, *_ in fits:  # a worker gets its own readings and no others
        own = (columns["t"] >= case.region.low[-1]) & (columns["t"] <= case.region.high[-1])
        assert len(case.given) == len(case.in_fluid) == own.sum() < len(own) / 2


def test_a_failed_window_leaves_the_others_and_checkpoints_spare_them_next_time(
    columns, options, whole, fits, tmp_path
):
    readings, fits.stops = Measurements.from_arrays(**columns), {4: MemoryError("full")}
    flow = pinn_apps.reconstruct(readings, **options, checkpoints=tmp_path)
    assert flow.window_table()["doubt"].iloc[-1] == "the fit failed: MemoryError: full"
    flow = pinn_apps.reconstruct(readings, **options, checkpoints=tmp_path)
    assert len(fits) == 5
    np.testing.assert_equal(flow.evaluate(POINTS), whole.evaluate(POINTS))


def test_only_a_sound_window_passes_on_its_weights_and_only_bad_ones_train_again(
    columns, options, whole, fits
):
    sound = {0: dataclasses.replace(whole.fits[0], status="ok", doubt=None)}
    assert whole.fits[2].doubt
    start = whole.of(
        dataclasses.replace(whole.record, seams={}, failures={1: "", 3: ""}), sound | {2: whole.fits[2]}
    )
    flow = pinn_apps.reconstruct(Measurements.from_arrays(**columns), **options, start=start)
    seen = {
        case.region.low[-1]: (any(isinstance(each, WarmStart) for each in callbacks), again is not None)
        for case, _, callbacks, _, _, again, _ in fits
    }
    assert [seen.get(window.start) for window in flow.record.plan] == [
        None,
        (True, False),
        (False, True),
        (False, False),
    ]


def test_a_fault_of_every_window_is_one_message(columns, options, short):
    with pytest.raises(pinn_apps.InputError, match="loss to weight"):
        pinn_apps.reconstruct(
            Measurements.from_arrays(**columns), **options | {"recipe": short(8, weights={"mass": 1})}
        )


def test_the_command_checks_survives_a_crash_and_writes_everything(columns, options, fits, tmp_path, capsys):
    pause = (columns["t"] > 2) & (columns["t"] < 4)
    pd.DataFrame(columns)[~pause].to_csv(tmp_path / "readings.csv", index=False)
    (tmp_path / "recipe.yaml").write_text(json.dumps(options["recipe"]))
    out = tmp_path / "run"
    command = f"{tmp_path}/readings.csv --nu 0.002 --recipe {tmp_path}/recipe.yaml --window 2.1 --workers 0"
    command = [*command.split(), "--frames", "3", "--out", str(out)]
    assert reconstruct.main([*command, "--check"]) == 0
    assert np.array(json.loads(capsys.readouterr().out)["windows"]) == pytest.approx(
        np.array([[0, 1.95], [4.05, 6]])
    )

    assert reconstruct.main([*command[:-6], "--scheduler", " ", *command[-2:]]) == 2
    assert not out.exists()

    fits.stops = {2: SystemExit}
    with pytest.raises(SystemExit):
        reconstruct.main(command)
    assert reconstruct.main([*command, "--resume"]) == 3
    assert len(fits) == 3
    assert "NaN where the readings pause (t = 1.95 to 4.05)" in capsys.readouterr().err
    names = {path.name for path in out.iterdir()}
    assert {"windows.csv", "windows.png", "velocity.png", "fit.png", "flow.nc", "flow.pvd"} <= names
    assert "finished-windows" not in names
    assert json.loads((out / "result.json").read_text())["windows"] == 2

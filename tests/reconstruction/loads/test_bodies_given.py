"""How bodies, their motion and the masks round them are understood."""

import json

import numpy as np
import pytest

from cases import reconstruct
from pinn_apps import InputError, Measurements
from pinn_apps.reconstruction.case import ReconstructionCase
from pinn_apps.reconstruction.settings import ReconstructionSettings

X, Y = np.meshgrid(np.linspace(-4, 4, 41), np.linspace(-3, 3, 31))


def region(hidden=None, times=(0, 1), **settings):
    shown = np.ones(X.shape, bool) if hidden is None else ~hidden
    masked = None if hidden is None else np.column_stack([X[hidden], Y[hidden]])
    readings = Measurements.from_arrays(
        x=X[shown][None], y=Y[shown][None], t=np.array(times)[:, None], u=1, v=0, masked=masked, units="SI"
    )
    return ReconstructionCase.of(readings, ReconstructionSettings.checked({"nu": 1, **settings})).region


def test_masked_fluid_round_an_outline_is_solved_but_not_another_patch():
    hidden = (np.hypot(X + 2, Y) < 1.5) | (np.hypot(X - 2, Y) < 0.7)
    points = np.array([[-2, 0, 0], [-2, 0.55, 0], [-2, 1.3, 0], [2, 0, 0]])
    assert region(hidden, body=(-2, 0, 0.5)).fluid(points).tolist() == [False, True, True, False]
    assert not region(hidden).fluid(points).any()


def test_a_mask_that_runs_to_the_edge_is_fluid_only_near_the_body():
    found = region((np.abs(X) < 0.7) & (Y < 0.7), body=(0, 0, 0.5))
    assert found.fluid(np.array([[0, -0.7, 0], [0, -2, 0]])).tolist() == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        "t,x,y,angle\n0,0,0,0\n1,1,0.5,90\n",
        "Rig 2\nAngle [deg];Time [ms];X [mm];Y [mm]\n0;0;0;0\n\n90,0;1000;1000;500\n",
        "t x y angle_rad\n0 0 0 0\n1 1 0.5 1.5707963\n",
        "t,x,y,angle\ns,m,m,rad\n0,0,0,0\n1,1,0.5,1.5707963\n",
    ],
)
def test_a_motion_as_it_is_saved(text, tmp_path):
    (path := tmp_path / "motion.csv").write_text(text)
    still, moving = region(body=[(-2, 0, 0.5), "1,0,0.5"], motion=[None, path]).bodies
    assert still.motion is None
    np.testing.assert_allclose(moving.outline(1)[0], [2, 1], atol=1e-6)


def test_an_encoders_angle_goes_on_past_a_whole_turn(tmp_path):
    rows = [f"{t / 10},0,0,{t * 80 % 360}" for t in range(11)]
    (path := tmp_path / "spin.csv").write_text("\n".join(["t,x,y,angle", *rows]))
    (body,) = region(body=(0, 0, 1), motion=path).bodies
    np.testing.assert_allclose(body.velocity(np.array([[1, 0, 0.45]])), [[0, np.radians(800)]], atol=1e-9)


@pytest.mark.parametrize(
    ("text", "times", "message"),
    [
        ("t,x,y\n0,0,0\n1,0,0\n", (0, 1), "one column angle"),
        ("t,x,y,angle [turns]\n0,0,0,0\n1,0,0,0\n", (0, 1), "unknown unit"),
        ("t,x,y,angle\n0,0,0,0\n1,0,0,\n", (0, 1), "a value in every row"),
        ("t,x,y,angle\n0,0,0,0\n0.5,0,0,0\n", (0, 1), "does not cover the readings"),
        ("t,x,y,angle\n0,0,0,0\n2,0,0,0\n1,0,0,0\n", (0, 1), "t must rise"),
        ("t,x,y,angle\n0,50,0,0\n1,50,0,0\n", (0, 1), "no part of the wall"),
        ("t,x,y,angle\n0,0,0,0\n1,0,250,0\n", (0, 1), "moves at 250.*check the units"),
        ("t,x,y,angle\n0,0,0,0\n1,0,0,1e30\n", (0, 1), "check the units"),
        ("t,x,y,angle\n0,0,0,0\n1,0,0,0\n", (0,), "steady flow"),
    ],
)
def test_a_bad_motion_is_refused_with_its_cause(text, times, message, tmp_path):
    (path := tmp_path / "motion.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        region(times=times, body=(0, 0, 1), motion=path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"body": [(0, 0, 1), (0, 0, 0.5)]}, "outside the other bodies"),
        ({"body": [(0, 0, 1), "0,0,1"]}, "given twice"),
        ({"body": (0, 0, 1e-6)}, "too small for a box of 8"),
        ({"body": [(0, 0, 1), (2, 0, 0.5)], "motion": "m.csv"}, "its own motion"),
        ({"motion": "m.csv"}, "its own motion"),
        ({"body": [(0, 0, 1)] * 33}, "at most 32"),
        ({"body": {"x": 0}}, "X,Y,RADIUS or a file"),
    ],
)
def test_bodies_that_cannot_be_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        region(**settings)


def test_a_motion_moves_the_body_before_it(vortex_columns, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savez("data.npz", **vortex_columns)
    (tmp_path / "m.csv").write_text("t,x,y,angle\n0,0,0,0\n2,0.2,0,0\n")
    command = "data.npz --nu 1 --check "
    assert (
        reconstruct.main((command + "--body 1,1,.2 --body 2,2,.3 --motion m.csv --body 1,2,.1").split()) == 0
    )
    bodies = json.loads(capsys.readouterr().out)["bodies"]
    assert [body["motion"] for body in bodies] == [None, "m.csv", None]
    assert bodies[1]["length"] == pytest.approx(0.6)
    for wrong in ("--motion m.csv --body 1,1,.2", "--body 1,1,.2 --motion m.csv --motion m.csv"):
        assert reconstruct.main((command + wrong).split()) == 2
        assert "must follow a --body" in capsys.readouterr().err

"""Where sensors may stand, and what is refused before any training."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cases import place
from pinn_apps import Measurements
from pinn_apps.reconstruction.placement.case import PlacementCase
from pinn_apps.reconstruction.placement.pilot import Pilot
from pinn_apps.reconstruction.placement.settings import PlacementSettings
from pinn_apps.reconstruction.settings import ReconstructionSettings

LINE = np.linspace(0, 4, 9)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pilot.csv").write_text("x,y,u,v\n" + "".join(f"{x},{y},1,0\n" for x in LINE for y in LINE))
    Path("fixed.csv").write_text("x,y\n1,1\n2,2\n3,3\n")
    Path("far.csv").write_text("x,y\n1,1\n20,2\n")


def case(space=2, fixed=None, flow=None, units="as given", **settings):
    columns = dict(zip("xyzt"[:space], np.meshgrid(*[LINE] * space), strict=True))
    if flow and "motion" in flow:
        columns = {name: column[None] for name, column in columns.items()} | {"t": LINE[:, None, None]}
    readings = Measurements.from_arrays(**columns, u=1, v=0, units=units)
    pilot = Pilot.of(readings, ReconstructionSettings.checked(flow or {}))
    return PlacementCase.of(pilot, PlacementSettings.checked({"sensors": 10} | settings), fixed)


def test_no_site_is_in_an_excluded_region_or_on_its_edge():
    Path("corner.dat").write_text("4 4\n2 4\n4 2\n")
    x, y = case(exclude=[(0, 1, 0, 4), "2,1,0.5", Path("corner.dat")], flow={"body": "2,3,0.3"}).places.T
    assert x.min() > 1 and np.hypot(x - 2, y - 1).min() > 0.5 and (x + y).max() < 6
    assert np.hypot(x - 2, y - 3).min() > 0.299
    assert x.min() < 1.15 and (x.max(), y.min(), y.max()) == (4, 0, 4)


def test_a_box_in_3d_leaves_the_room_above_it():
    x, _, z = case(3, exclude=(0, 2, 0, 4, 0, 1)).places.T
    assert z[x <= 2].min() > 1 and z.min() == 0


def test_a_small_opening_still_has_many_sites():
    places = case(exclude=["0,3.8,0,4", "0,4,0,3.8"]).places
    assert len(places) > 500 and places.min() > 3.8


def test_no_site_is_in_the_path_of_a_body():
    Path("motion.csv").write_text("t,x,y,angle\n" + "".join(f"{t},{t / 2},0,0\n" for t in LINE))
    x, y = case(flow={"body": "1,2,0.4", "motion": "motion.csv"}).places.T
    assert np.abs(y - 2)[(x > 1) & (x < 3)].min() > 0.39


def test_fixed_sensors_are_read_in_their_units_and_once_each():
    Path("probes.csv").write_text("t;X (mm);Y (mm)\n0;2500,5;500\n0;1000;3000\n1;2500,5;500\n")
    found = case(fixed="probes.csv", units="SI", exclude="1,3,0.5")
    assert found.places[: found.fixed] == pytest.approx(np.array([[2.5005, 0.5], [1, 3]]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--sensors 0", "sensors should be greater"),
        ("--sensors 1001", "less than or equal to 1000"),
        ("--sensors 2 --fixed fixed.csv", "3 sensors are fixed"),
        ("--sensors 5 --fixed far.csv", "x = 20, y = 2 is outside"),
        ("--sensors 5 --fixed lost.csv", "lost.csv"),
        ("--sensors 30 --spacing 2.1", "lower the spacing of 2.1"),
        ("--sensors 5 --spacing -1", "spacing"),
        ("--sensors 5 --noise nan", "noise"),
        ("--sensors 5 --readings 50", "steady"),
        ("--sensors 5 --exclude -1 5 -1 5", "no place"),
        ("--sensors 5 --exclude 1,2", "a region is"),
        ("--sensors 5 --exclude 2,1,0,1", "low to high"),
        ("--sensors 5 --exclude 2,1,0", "positive radius"),
        ("--sensors 5 --exclude 0,1,0,1,0,1", "in 2D"),
    ],
)
def test_bad_demands_get_one_message_and_leave_nothing(line, message, capsys):
    assert place.main(["pilot.csv", "--nu", "0.1", "--out", "run", *line.split()]) == 2
    said = capsys.readouterr().err
    assert message in said and said.count("\n") == 1 and not Path("run").exists()


def test_the_fixed_sensors_file_is_never_written_over(capsys):
    Path("run").mkdir()
    Path("fixed.csv").rename("run/sensors.csv")
    line = "pilot.csv --nu 1 --sensors 5 --fixed run/sensors.csv --out run --overwrite"
    assert place.main(line.split()) == 2
    assert "would replace" in capsys.readouterr().err


def test_check_needs_no_torch_and_notes_a_region_that_excludes_nothing():
    script = (
        "import sys; from cases import place; place.main(sys.argv[1:]); assert 'torch' not in sys.modules"
    )
    line = f"{Path('pilot.csv').resolve()} --sensors 5 --exclude 100,200,5 --check"
    done = subprocess.run(
        [sys.executable, "-c", script, *line.split()],
        capture_output=True,
        check=True,
        cwd=Path(__file__).parents[3],
    )
    understood = json.loads(done.stdout)
    assert (understood["missing"], understood["box"]) == (["nu"], [0, 4, 0, 4])
    assert "100,200,5 is outside the box" in understood["notes"][-1]

"""The worked examples, run as they are printed; the Python reference; and the links between pages."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import geometry
import pinn_apps
from docs import python_reference
from pinn_apps import callbacks

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("data/*/*.md")]


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Runs the script of a page, and gives the names that it set."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")

    def run(name):
        page, names = (ROOT / "docs" / "examples" / f"{name}.md").read_text(encoding="utf-8"), {}
        exec(*re.findall(r"```python\n(.*?)```", page, re.S), names)
        assert Path(f"{name}.png").stat().st_size > 10_000
        return names

    yield run
    plt.close("all")


def test_the_stators_loss_rises_to_both_ends_of_its_range(example):
    names = example("loss-bucket")
    polar, cases = names["polar"], names["cases"]
    assert polar.lowest_incidence_deg < -4 < 0 < polar.highest_incidence_deg
    assert min(cases[0]["loss"], cases[-1]["loss"]) > 1.3 * polar.least_loss


def test_the_turbine_is_transonic_and_follows_its_taps(example):
    flow = example("turbine")["flow"]
    assert flow.peak_mach > 1
    assert flow.measured_rms < 0.025
    assert flow.inlet_mach == pytest.approx(0.16, abs=0.01)  # as measured


def test_the_callback_sees_the_exit_angle_at_every_step(example):
    names = example("callback")
    flow, angles = names["flow"], names["watch"].angles
    assert len(angles) == flow.steps
    assert angles[-1] == pytest.approx(flow.exit_angle_deg, abs=0.03)


def test_the_python_reference_is_current_and_has_every_export():
    page = python_reference.PAGE.read_text(encoding="utf-8")
    assert page == python_reference.page(), "run python -m docs.python_reference"
    entries = set(re.findall(r"^### `(\w+)`", page, re.M))
    assert entries >= {*pinn_apps.__all__, *geometry.__all__, *callbacks.__all__}


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken

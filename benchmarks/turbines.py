"""Viscous turbine rows beside MISES, and beside the SPLEEN and LS89 tunnel tests.

The data are not part of this project: docs/validation.md says where they come from and how to lay them out.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import pinn_apps
from pinn_apps.physics.gas import Gas

_AIR = Gas()
_SPLEEN = {"pitch": 0.62236, "inlet_angle": 36.2, "turbulence": 2.2}
_LS89 = {"pitch": 0.8409, "inlet_angle": 0, "exit_reynolds": 1e6, "turbulence": 1}
_MUR47, _LS89_AXIAL_MM = {"p_out": 0.516, "turbulence": 3}, 36.985


def mises(data: Path, _: float) -> Iterator[dict[str, Any]]:
    folder, tripped = data / "cascade/mises_turbines", {"trip_upper": 0.03, "trip_lower": 0.03}
    for row in pd.read_csv(folder / "summary_DERIVED.csv").itertuples():
        blade = folder / row.blade / f"blade.{row.blade}"
        flow = _solved(blade, exit_mach=row.M2, reynolds=row.reynolds, turbulence=3.5, **tripped)
        layers = np.loadtxt(blade.with_stem("bl"))
        layers = layers[layers[:, 10] != 0]  # the wake has no friction
        section, surface = flow.case.section, flow.surface()
        drawn = np.loadtxt(blade, skiprows=2, usecols=(0, 1)) @ [1, 1j]
        ours = section.drawn * flow.case.row.direction
        shift = complex(ours.real.min() - drawn.real.min() / section.file_chord, 0)
        shift += 1j * (ours.imag.min() - drawn.imag.min() / section.file_chord)
        fine = np.linspace(0, len(surface["x"]) - 1, 8000)
        wall, mach = (
            np.interp(fine, range(len(surface["x"])), each)
            for each in (surface["x"] + 1j * surface["y"], surface["isentropic_mach"])
        )
        nearest = abs((layers[:, :2] @ [1, 1j] / section.file_chord + shift)[:, None] - wall).argmin(1)
        yield _compared(row.blade, flow, row.exit_angle_deg, row.zeta, mach[nearest] - layers[:, 13])


def spleen(data: Path, highest_mach: float) -> Iterator[dict[str, Any]]:
    folder = data / "cascade/spleen"
    wakes = pd.read_csv(folder / "wake_summary_DERIVED.csv", index_col=[0, 1])
    for path in sorted(folder.glob("*_Blade_PT_*.csv")):
        reynolds, mach = (int(part.lstrip("ReM")) for part in path.name.split("_")[4:6])
        if mach / 100 > highest_mach:
            continue
        blade, taps = folder / "SPLEENC1_Geometry_Airfoil_2D_v1.csv", pd.read_csv(path)
        flow = _solved(blade, p_out=_pressure(mach / 100), exit_reynolds=1e3 * reynolds, **_SPLEEN)
        measured = _AIR.mach(_AIR.speed_at_pressure(taps["Ps/P01 [-]"].to_numpy().clip(max=1)))
        error = _tap_errors(flow, taps["x/C_ax [-]"].to_numpy(), measured)
        wake = wakes.reindex([(1000 * reynolds, mach / 100)]).iloc[0]
        row = _compared(f"SPLEEN {reynolds}k {mach / 100}", flow, wake.exit_angle_deg, wake.ksi_mass, error)
        yield row | {
            "inlet_mach_error": flow.inlet_mach - wake.M_inlet,
            "continuity_at_exit": _angle_by_continuity(wake, wake.p_out_nominal),
            "continuity_at_probe": _angle_by_continuity(wake, wake.p_probe),
            "bubble_start": flow.bubble_start_upper,
            "bubble_end": flow.bubble_end_upper,
        }


def _angle_by_continuity(wake: pd.Series, pressure: float) -> float:
    """The exit angle at which the tunnel's own mass flow and loss pass at this static pressure."""
    entering = _AIR.mass_flux(_AIR.speed_at_mach(wake.M_inlet)) * np.cos(np.radians(_SPLEEN["inlet_angle"]))
    total = wake.p06_over_p01_mass
    return -np.degrees(
        np.arccos(entering / (total * _AIR.mass_flux(_AIR.speed_at_pressure(pressure / total))))
    )


def ls89(data: Path, _: float) -> Iterator[dict[str, Any]]:
    table = pd.read_csv(data / "cascade/ls89/loss_angle_arts_fig16.csv")
    for row in table[table.M2is.isin([0.7, 0.85])].itertuples():
        flow = _solved(data / "airfoils/ls89_indexed_m.txt", p_out=_pressure(row.M2is), **_LS89)
        yield _compared(f"LS89 {row.M2is}", flow, np.nan, row.zeta, np.array([np.nan]))
    taps = pd.read_csv(data / "cascade/ls89/MUR47_measured_mis.csv")
    flow = _solved(data / "airfoils/ls89_indexed_m.txt", **_LS89 | _MUR47)
    places = (taps.x_mm / _LS89_AXIAL_MM * (2 * taps.suction_side - 1)).to_numpy()
    yield _compared("LS89 MUR47", flow, np.nan, np.nan, _tap_errors(flow, places, taps.Mis.to_numpy()))


def _tap_errors(flow: Any, places: np.ndarray, mach: np.ndarray) -> np.ndarray:
    """`places` are shares of the axial chord, negative on the pressure side."""
    surface = flow.surface()
    along = surface["x_over_axial_chord"]
    along = along * np.sign(np.arange(len(along)) - along.argmin())
    error = np.interp(places, along, surface["isentropic_mach"]) - mach
    return error[abs(places) > 0.02]  # on the nose, x does not tell where a tap is


def _pressure(isentropic_mach: float) -> float:
    return _AIR.pressure(_AIR.speed_at_mach(isentropic_mach))


def _solved(blade: Path, **settings: Any) -> Any:
    return pinn_apps.solve_cascade(blade, viscous=True, strict=False, **settings)


def _compared(name: str, flow: Any, angle: float, loss: float, mach_errors: np.ndarray) -> dict[str, Any]:
    return {
        "row": name,
        "status": flow.status,
        "peak_mach": flow.peak_mach,
        "exit_angle": flow.exit_angle_deg,
        "angle_error": flow.exit_angle_deg - angle,
        "energy_loss": flow.energy_loss,
        "loss_error": flow.energy_loss / loss - 1,
        "rms_mach_error": np.sqrt(np.mean(mach_errors**2)),
        "seconds": flow.solve_seconds,
    }


def main() -> None:
    sets = {each.__name__: each for each in (mises, spleen, ls89)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cascade and airfoils")
    parser.add_argument("--only", choices=sets, nargs="+", default=list(sets))
    parser.add_argument("--highest-mach", type=float, default=1, help="of SPLEEN's exit")
    args = parser.parse_args()
    for name in args.only:
        print(pd.DataFrame(sets[name](args.data, args.highest_mach)).round(4).to_string(index=False))


if __name__ == "__main__":
    main()

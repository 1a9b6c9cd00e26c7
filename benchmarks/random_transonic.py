"""Seeded random rows with a supersonic pocket, or choked, each with its Euler solution by SU2."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from data.cascade import air, su2
from geometry import InputError
from geometry.passage.conformal import ConformalMap
from pinn_apps.cascade.case import CascadeCase
from pinn_apps.cascade.formulations.incompressible import IncompressibleFlows
from pinn_apps.io import storage
from pinn_apps.training.session import session

_PEAK_MACHS = (1.03, 1.45)  # on the coarse mesh, behind the nose
_NOSE = 0.03  # chords
_NEARLY_CHOKED = 0.985  # of the flow that the throat passes by one-dimensional theory
_TRIES = 3
_TIGHTER, _CHOKED_REFINE = 0.7, 1.2  # the pitch of a choked row over that of the others, and its mesh


def random_row(number: int, cache: Path, choked: bool = False) -> dict[str, Any]:
    """Row `number`: its `settings`, SU2's figures and wall pressure. They are kept in `cache`."""
    path = cache / f"{'choked_' * choked}{number}.json"
    if not path.exists():
        rng = np.random.default_rng([16 + choked, number])
        while not (row := (_choked_attempt if choked else _attempt)(rng, number % 3)):
            pass
        storage.write_text(path, json.dumps(row, separators=(",", ":")) + "\n")
    return json.loads(path.read_text())


def _draw(rng: np.random.Generator, kind: int) -> dict[str, Any]:
    """A compressor, a turbine or an open row, met near its best incidence."""
    thickness = rng.integers(*[(5, 13), (8, 17), (6, 15)][kind])
    lift = rng.integers(*[(4, 16), (10, 22), (0, 10)][kind])
    airfoil = f"65-{lift:02}{thickness:02}"
    if rng.random() < 0.4:
        camber = min(round(0.5 * lift), 9)
        airfoil = f"{camber}{rng.integers(4, 6) if camber else 0}{thickness:02}"
    pitch = rng.uniform(*[(0.7, 1.5), (0.6, 1.3), (1.5, 4)][kind])
    stagger = rng.uniform(*[(20, 55), (-50, -15), (-20, 30)][kind])
    alpha = rng.uniform(*[(1, 6), (-2, 6), (0, 3)][kind]) + 0.8 * lift / max(pitch, 0.9)
    numbers = {"alpha": round(alpha, 1), "pitch": round(pitch, 2), "stagger": round(stagger, 1)}
    return {"airfoil": airfoil, **numbers}


def _attempt(rng: np.random.Generator, kind: int) -> dict[str, Any] | None:
    settings, peak = _draw(rng, kind), rng.uniform(1.05, 1.35)
    airfoil, alpha = settings.pop("airfoil"), settings["alpha"]
    try:
        case = CascadeCase.given(airfoil, settings)
    except InputError:
        return None
    p_out = _exit_pressure(case, peak)
    if p_out is None:
        return None
    shape = case.section.contour, case.pitch, case.stagger_deg
    try:
        coarse, flow = su2.make_mesh(*shape, 1), None
        for _ in range(_TRIES):
            flow = su2.solve(coarse, alpha, p_out, flow, 0.5, shocks=True)
            found, filled = _peak_mach(flow, case), _share_of_throat(flow, case)
            if _PEAK_MACHS[0] < found < _PEAK_MACHS[1] and filled < _NEARLY_CHOKED:
                break
            faster = found < _PEAK_MACHS[0] and filled < _NEARLY_CHOKED
            p_out = round(1 - (1 - p_out) * (1.04 if faster else 0.95), 4)
        else:
            return None
        flow = su2.solve(su2.make_mesh(*shape, 2), alpha, p_out, flow, 0.5, shocks=True)
    except RuntimeError:
        return None
    return _record({"airfoil": airfoil, **settings, "p_out": p_out}, flow)


def _choked_attempt(rng: np.random.Generator, kind: int) -> dict[str, Any] | None:
    """A tighter row, whose exit asks for more than its throat can pass; or a turbine with a sonic exit."""
    settings, excess, turbine_mach = _draw(rng, kind), rng.uniform(1.002, 1.025), rng.uniform(0.9, 1.05)
    airfoil = settings.pop("airfoil")
    settings["pitch"] = round(_TIGHTER * settings["pitch"], 2)
    try:
        case = CascadeCase.given(airfoil, settings)
        with session("float64"):
            leaving = IncompressibleFlows(ConformalMap(case.row)).exit_velocity(case.inflow)
        gas, width = case.gas, case.pitch * leaving.real / abs(leaving)
        speed = gas.speed_at_mass_flux(excess * gas.mass_flux(gas.sonic_speed) * case.row.throat / width)
        if case.row.throat > _NEARLY_CHOKED * case.pitch * case.inflow.real:  # the inflow would be sonic
            return None
        speed = gas.speed_at_mach(turbine_mach) if gas.mach(speed) > 0.99 else speed
        p_out = round(float(gas.pressure(speed)), 4)
        mesh = su2.make_mesh(case.section.contour, case.pitch, case.stagger_deg, _CHOKED_REFINE)
        flow = su2.solve(mesh, settings["alpha"], p_out, None, 0.5, shocks=True)
    except InputError, RuntimeError:
        return None
    return _record({"airfoil": airfoil, **settings, "p_out": p_out}, flow)


def _record(settings: dict[str, Any], flow: su2.EulerFlow) -> dict[str, Any]:
    blade = flow.mesh.markers["blade"]
    z = flow.mesh.nodes[blade].round(6)
    return {
        "settings": settings,
        "su2": flow.figures(),
        "surface": {"x": z.real.tolist(), "y": z.imag.tolist(), "p": flow.p[blade].round().tolist()},
    }


def _exit_pressure(case: CascadeCase, peak: float) -> float | None:
    """In bar, for about this peak Mach number by Karman and Tsien's rule; None if the row chokes first."""
    row, gas = case.row, case.gas
    with session("float64"):
        flows = IncompressibleFlows(ConformalMap(row))
    z = row.wall(np.linspace(-0.98, 0.98, 200))
    z = z[(z / row.direction).real > _NOSE]
    w = flows.at(z) @ flows.mix(case.inflow)
    leaving = flows.exit_velocity(case.inflow)
    suction = 1 - (abs(w).max() / max(1, abs(leaving))) ** 2
    for mach in np.arange(0.4, 0.9, 0.005):
        beta, speed = np.sqrt(1 - mach**2), gas.speed_at_mach(mach)
        cp = suction / (beta + mach**2 / (1 + beta) * suction / 2)
        if gas.pressure(speed) * (1 + gas.gamma / 2 * mach**2 * cp) < gas.pressure(gas.speed_at_mach(peak)):
            at_point = case.changed(case.section, {"inlet_mach" if abs(leaving) < 1 else "exit_mach": mach})
            angle = float(np.angle(leaving, deg=True))
            if at_point.choke_ratio(angle) > _NEARLY_CHOKED:
                return None
            return round(float(gas.pressure(at_point.end_speeds(angle)[1])), 4)
    return None


def _peak_mach(flow: su2.EulerFlow, case: CascadeCase) -> float:
    mach = abs(flow.velocity) / np.sqrt(air.GAMMA * flow.p / flow.rho)
    return float(mach[abs(flow.mesh.nodes) > _NOSE].max())


def _share_of_throat(flow: su2.EulerFlow, case: CascadeCase) -> float:
    most = case.gas.mass_flux(case.gas.sonic_speed) * case.row.throat * air.DENSITY_TOTAL * air.SOUND_TOTAL
    return flow.figures()["mass_flow"] / most

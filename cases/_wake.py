"""What the three reconstruction commands share, from their options to their summary."""

import argparse
import functools
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import pinn_apps
from cases import _command, _run_files, _windows
from pinn_apps.errors import InputError
from pinn_apps.io import storage
from pinn_apps.io.own_inputs import require_spared

if TYPE_CHECKING:
    from pinn_apps.reconstruction.flow import ReconstructedFlow
    from pinn_apps.reconstruction.measurements import Measurements
    from pinn_apps.reconstruction.settings import ReconstructionSettings
    from pinn_apps.reconstruction.validation.stored_flows import StoredFlow

_MOST_FRAMES = 10_000


def add_options(parser: _command.Parser, model: str | None, nu: str) -> Any:
    """Add the options of the flow and of the output. Gives the first group, to which more can be added."""
    parser.writes("outliers.csv", "mean.csv", "forces.csv", "wall.csv", "flow.nc", "windows.csv")
    group = add_flow_options(parser, model, nu)
    _windows.add_options(parser)
    add = parser.add_argument_group("output").add_argument
    add("--animate", action="store_true", help="write flow.gif")
    add("--plot-time", type=float, metavar="T", help="the time that the figures show (mid-record)")
    add("--frames", type=int, metavar="N", help="times in the VTK series, flow.nc and the animation")
    add("--no-vtk", action="store_true", help="write no fields on a grid: no VTK files, and no flow.nc")
    return group


def add_flow_options(parser: _command.Parser, model: str | None, nu: str) -> Any:
    parser.set_defaults(recipe=None)  # so that a resumed run keeps its own
    group = parser.add_argument_group("the flow")
    add = group.add_argument
    add("--nu", metavar="VALUE|learn", help=f"kinematic viscosity ({nu})")
    add("--nu-start", type=float, metavar="VALUE", help="the first guess, with --nu learn")
    add(
        "--model",
        choices=["laminar", "rans"],
        default=model,
        help=f"rans is for mean turbulent flow ({model or 'rans if the stresses are known, else laminar'})",
    )
    add(
        "--closure",
        choices=["field", "constant", "stresses"],
        help="what rans learns (an eddy-viscosity field)",
    )
    add("--symmetry", nargs="+", action="extend", default=[], metavar="y=0", help="mirror planes")
    add("--budget", type=float, metavar="SECONDS", help="a cap on training time")
    return group


def add_sensor_options(parser: _command.Parser, sensors: int) -> Any:
    parser.writes("sensors.csv")
    group = parser.add_argument_group("sensors")
    group.add_argument("--sensors", type=int, default=sensors, metavar="N", help=f"how many ({sensors})")
    group.add_argument("--noise", type=float, default=0.0, help="as a fraction of the free stream (0)")
    return group


def settings_from(args: argparse.Namespace, **defaults: Any) -> ReconstructionSettings:
    """The settings, once the recipe and the options of the output are known to be sound too."""
    from pinn_apps.reconstruction.recipe import ReconstructionRecipe
    from pinn_apps.reconstruction.settings import ReconstructionSettings

    ReconstructionRecipe.read(args.recipe or "fast")
    if getattr(args, "frames", None) is not None and not 2 <= args.frames <= _MOST_FRAMES:
        raise InputError(f"--frames must be from 2 to {_MOST_FRAMES:,}, not {args.frames}")
    given = {name: getattr(args, name, None) for name in ReconstructionSettings.model_fields}
    given["symmetry"] = ",".join(args.symmetry) or None
    return ReconstructionSettings.checked(defaults | {k: v for k, v in given.items() if v is not None})


def run_stored(args: argparse.Namespace, name: str, stored: str, **defaults: Any) -> int:
    """Reconstruct a stored flow from sensors drawn from it, and score the result."""
    from pinn_apps.reconstruction.validation.stored_flows import stored_flow

    truth = stored_flow(stored)
    settings = settings_from(args, **{"nu": truth.nu, "box": truth.box} | defaults)
    return run(args, name, truth.sensors(args.sensors, args.noise, args.seed), settings, truth=truth)


def run(
    args: argparse.Namespace,
    name: str,
    measurements: Measurements,
    settings: ReconstructionSettings,
    inputs: Sequence[Path] = (),
    reading: Mapping[str, Any] | None = None,
    truth: StoredFlow | None = None,
) -> int:
    """Refuse what is wrong, and then train and write the run. `--check` adds `reading` to what it prints."""
    from pinn_apps.io.probes import read_probes

    _check_times(args, measurements)
    given = [*inputs, *_command.inputs(args)]
    if args.out:
        require_spared(given, args.out, args.results)
    probe_file = _command.probe_file(args)
    probes = (
        read_probes(probe_file, measurements.axes, measurements.units == "SI", measurements.start)
        if probe_file
        else None
    )

    from pinn_apps.reconstruction.case import ReconstructionCase  # slow to import, so after those refusals

    case = ReconstructionCase.of(measurements, settings)
    spans = _windows.spans(args, case)
    if args.check:
        print(storage.to_json({**case.describe(), **(reading or {}), "windows": spans}))
        return _command.OK

    with _command.output_folder(args, name) as folder:
        start = _command.earlier_run(args, "reconstruction")
        early = case.notes
        say([*early, f"the record is fitted in {len(spans)} windows"] if spans and not start else early)
        del case  # it may hold a copy of millions of readings
        solve = functools.partial(pinn_apps.reconstruct, measurements, start=start, **dict(settings))
        with _windows.options(args, folder) as options:
            flow, interrupted = _command.trained(args, functools.partial(solve, **options))
        say(note for note in flow.notes if note not in early)

        # A finished run keeps its files, and gains those that it lacks.
        with (_run_files.adding if flow is start else _run_files.replacing)(folder, given) as stage:
            flow.save(stage)
        if not interrupted:
            _windows.remove_checkpoints(folder)
        errors = {}
        with _run_files.adding(folder, given) as stage:
            if truth is not None:
                errors = truth.errors(flow.evaluate)
                storage.write_json(stage / storage.RESULT_FILE, flow.summary() | errors)
                storage.write_columns(stage / "sensors.csv", measurements.columns())
            if probes is not None:
                _write_probes(flow, probes, stage / _command.PROBES)
        if not interrupted:
            with _run_files.adding(folder, given) as stage:
                _write_views(args, flow, truth, stage)
    _command.print_table([*_summary(flow, errors), ("folder", str(folder))])
    if flow.pressure_doubt and not flow.doubt:
        verdict = "is not to be trusted" if "p" in flow.quantities else "is not given"
        print(f"warning: the pressure {verdict}: {flow.pressure_doubt}", file=sys.stderr)
    if flow.forces_doubt and not flow.doubt:
        print(f"warning: the forces are not to be trusted: {flow.forces_doubt}", file=sys.stderr)
    return _command.exit_status(flow.doubt, interrupted)


def say(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr)


def _check_times(args: argparse.Namespace, measurements: Measurements) -> None:
    for option, given in (("--animate", args.animate), ("--plot-time", args.plot_time is not None)):
        if given and measurements.steady:
            raise InputError(f"{option} needs an unsteady flow, but the readings have only one time")
    if args.plot_time is not None and not args.check:
        first, last = measurements.bounds["t"]
        if not first <= args.plot_time <= last:
            raise InputError(
                f"--plot-time must be from {first:.12g} to {last:.12g}, not {args.plot_time:.12g}"
            )


def _write_probes(flow: ReconstructedFlow, probes: np.ndarray, path: Path) -> None:
    values = dict(flow.evaluate(probes))
    if outside := np.count_nonzero(np.isnan(values["u"])):
        say([f"{outside} of {len(probes)} probes are outside the flow, and read NaN"])
    values.setdefault("p", np.full(len(probes), np.nan))
    storage.write_columns(path, dict(zip(flow.region.coordinates, probes.T, strict=True)) | values)


def _write_views(
    args: argparse.Namespace, flow: ReconstructedFlow, truth: StoredFlow | None, folder: Path
) -> None:
    if not args.no_vtk:
        from pinn_apps.reconstruction.output.dataset import write_netcdf
        from pinn_apps.reconstruction.output.vtk import write_vtk

        write_vtk(flow, folder, args.frames, known=write_netcdf(flow, folder / "flow.nc", args.frames))
    if not args.no_plots:
        from pinn_apps.reconstruction.output.comparison import draw_comparison
        from pinn_apps.reconstruction.output.plots import draw_figures

        draw_figures(flow, folder, args.plot_time)
        if truth is not None:
            draw_comparison(flow, truth, folder / "comparison.png", args.plot_time)
    if args.animate:
        from pinn_apps.reconstruction.output.plots import animate

        animate(flow, folder / "flow.gif", args.frames)


def _summary(flow: ReconstructedFlow, errors: Mapping[str, float]) -> Iterator[tuple[str, str]]:
    speed, viscosity = (" m/s", " m^2/s") if flow.units == "SI" else ("", "")
    yield "status", flow.status
    yield "readings", f"{flow.samples:,} valid, {flow.dropped:,} dropped, {flow.outliers:,} spurious"
    yield "held-out error", _percent(flow.holdout_error)
    yield "estimated error in the box", _percent(flow.estimated_error)
    yield "noise in the readings", f"{flow.noise:.2g}{speed}"
    origin = "learned" if flow.settings.nu == "learn" else "given"
    yield "viscosity", "not determined" if flow.nu is None else f"{flow.nu:.4g}{viscosity}, {origin}"
    if flow.eddy_viscosity is not None:
        yield "eddy viscosity", f"{flow.eddy_viscosity:.3g}{viscosity}, learned"
    if "p" in flow.quantities:
        trust = "trusted" if flow.pressure_trusted else "NOT trusted"
        yield "pressure", f"{trust}; density {flow.settings.rho:g}; {flow.pressure_gauge}"
        yield "estimated error in pressure", _percent(flow.pressure_error)
    else:
        yield "pressure", "not determined"
    if flow.forces_trusted is not None:
        yield from _loads(flow)
    for name, error in errors.items():
        if error >= 0:
            yield f"true error, {name.removeprefix('error_').replace('_', ' ')}", _percent(error)
    yield from _windows.summary(flow)
    yield "training", f"{flow.steps:,} steps, {flow.solve_seconds:.0f} s"


def _loads(flow: ReconstructedFlow) -> Iterator[tuple[str, str]]:
    yield "forces", "trusted" if flow.forces_trusted else "NOT trusted"
    if flow.forces_error is None:
        return
    yield "estimated error in forces", _percent(flow.forces_error)
    table, unit = flow.forces(), " N/m" if flow.units == "SI" else ""
    for number in np.unique(table["body"]):
        own = (table["body"] == number) & np.isfinite(table["force_x"])
        if own.any():
            x, y = (table[name][own].mean() for name in ("force_x", "force_y"))
            yield f"mean force on body {number}", f"x {x:.4g}{unit}, y {y:.4g}{unit}"


def _percent(fraction: float | None) -> str:
    return f"{100 * fraction:.3g}%" if fraction is not None and fraction >= 0 else "not measured"

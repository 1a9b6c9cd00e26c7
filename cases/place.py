"""Propose where to put sensors, from a pilot flow: CFD, a series of PIV fields, or an earlier run."""

import argparse
import functools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cases import _command, _measurements, _run_files, _wake
from pinn_apps.errors import InputError
from pinn_apps.io import storage
from pinn_apps.io.own_inputs import require_spared

if TYPE_CHECKING:
    from pinn_apps.reconstruction.placement.result import SensorPlacement

_FIGURE = "sensors.png"


def main(argv: Sequence[str] | None = None) -> int:
    parser = _command.Parser("place", __doc__)
    parser.writes("sensors.csv", _FIGURE)
    parser.add_argument("files", nargs="+", type=Path, metavar="PILOT", help="measurement files, or a run")
    add = parser.add_argument_group("sensors").add_argument
    add("--sensors", type=int, required=True, metavar="N", help="how many, with those that are fixed")
    add("--fixed", type=Path, metavar="FILE", help="x,y[,z] of sensors that stay where they are")
    add(
        "--exclude",
        nargs="+",
        action="append",
        default=[],
        metavar="REGION",
        help="XMIN,XMAX,YMIN,YMAX[,ZMIN,ZMAX], or X,Y,RADIUS, or the file of an outline; repeatable",
    )
    add("--spacing", type=float, metavar="DISTANCE", help="the least from a new sensor to any other (0)")
    add("--noise", type=float, help="of a reading, as a fraction of the rms speed (0.01)")
    add("--readings", type=int, metavar="N", help="of each sensor over the record (64, or 12 a period)")
    _measurements.add_options(parser, _wake.add_flow_options(parser, None, "required, except for a run"))
    return _command.run(parser, _place, argv)


def _place(args: argparse.Namespace) -> int:
    from pinn_apps.io.probes import read_probes
    from pinn_apps.reconstruction.placement.settings import PlacementSettings
    from pinn_apps.reconstruction.settings import body_numbers

    args.exclude = [
        zone
        for words in args.exclude
        for zone in ([",".join(words)] if all(len(body_numbers(word)) == 1 for word in words) else words)
    ]
    given = {name: getattr(args, name) for name in PlacementSettings.model_fields}
    demands = PlacementSettings.checked({name: value for name, value in given.items() if value is not None})
    settings = _measurements.settings_from(args)

    from pinn_apps.reconstruction.placement.case import PlacementCase
    from pinn_apps.reconstruction.placement.pilot import Pilot, run_folder

    source: Any
    reading: dict[str, Any]
    if runs := list(filter(None, map(run_folder, args.files))):
        _require_only_a_run(args, runs[0])
        source, files, reading = runs[0], [runs[0] / storage.MODEL_FILE], {"missing": []}
    else:
        source, found, reading = _measurements.read(args, settings)
        files, reading = list(found), source.describe() | reading
        if args.check and reading["missing"] != settings.missing:  # the region cannot be laid out yet
            print(storage.to_json(reading))
            return _command.OK
    files += map(Path, _command.inputs(args))
    if args.out:
        require_spared(files, args.out, args.results)
    case = PlacementCase.of(Pilot.of(source, settings), demands, args.fixed)
    axes, probe_file = case.pilot.region.coordinates[: case.pilot.region.space], _command.probe_file(args)
    probes = read_probes(probe_file, axes, case.pilot.units == "SI") if probe_file else None
    notes = [*reading.get("notes", []), *case.notes]
    if args.check:
        print(storage.to_json(reading | case.describe() | {"notes": notes}))
        return _command.OK

    from pinn_apps.reconstruction.placement.solve import place

    with _command.output_folder(args, "place") as folder:
        start = _command.earlier_run(args, "placement")
        _wake.say(notes)
        placement, interrupted = _command.trained(args, functools.partial(place, case, start=start))
        _wake.say(note for note in placement.notes if note not in notes)
        with (_run_files.adding if placement is start else _run_files.replacing)(folder, files) as stage:
            placement.save(stage)
            if probes is not None:
                columns = dict(zip(axes, probes.T, strict=True)) | placement.evaluate(probes)
                storage.write_columns(stage / _command.PROBES, columns)
        if placement.maps and not args.no_plots:
            from pinn_apps.reconstruction.placement.plot import draw_placement

            with _run_files.adding(folder, files) as stage:
                draw_placement(placement, stage / _FIGURE)
    _command.print_table([*_summary(placement), ("folder", str(folder))])
    if doubt := placement.rehearsal_doubt:
        print(f"warning: a reconstruction from these sensors failed its checks: {doubt}", file=sys.stderr)
    elif doubt := placement.rehearsal_pressure_doubt:
        print(f"warning: the pressure from these sensors was not trusted: {doubt}", file=sys.stderr)
    return _command.exit_status(placement.doubt, interrupted)


def _require_only_a_run(args: argparse.Namespace, folder: Path) -> None:
    from pinn_apps.reconstruction.readers.options import ReadingOptions

    if len(args.files) > 1:
        raise InputError(f"{folder} is a run, which is a whole pilot: give it alone")
    for name in ReadingOptions.model_fields:
        if getattr(args, name):
            raise InputError(f"--{name.replace('_', '-')} is for measurement files, and {folder} is a run")


def _summary(placement: SensorPlacement) -> Iterator[tuple[str, str]]:
    yield "status", placement.status
    if count := len(placement.sensors):
        yield "sensors", f"{count - placement.fixed} proposed, {placement.fixed} fixed"
        region = placement.pilot.region
        if not region.steady:
            yield "record", f"t from {region.low[-1]:.12g} to {region.high[-1]:.12g}"
        yield "readings", f"{placement.readings} a sensor, noise {100 * placement.settings.noise:g}%"
    errors = {
        "estimated error of the pilot": placement.pilot.estimated_error,
        "expected error in velocity": placement.expected_error,
        "expected error in pressure": placement.expected_pressure_error,
    }
    yield from ((name, f"{100 * error:.3g}%") for name, error in errors.items() if error is not None)


if __name__ == "__main__":
    sys.exit(main())

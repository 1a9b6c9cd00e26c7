"""What the commands for one blade row share: their options, their files and their summary."""

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cases import _command, _run_files
from pinn_apps.cascade.recipe import CascadeRecipe
from pinn_apps.cascade.settings import CascadeSettings
from pinn_apps.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from pinn_apps.cascade.case import CascadeCase
    from pinn_apps.cascade.flow import CascadeFlow
    from pinn_apps.cascade.measured.taps import Taps


def add_options(parser: _command.Parser, hidden: tuple[str, ...] = ()) -> None:
    """Settings that are `hidden` are left out of the help."""
    parser.writes("surface.csv", "boundary_layer.csv")
    add = parser.add_argument_group("the blade row and its flow").add_argument
    for name, field in CascadeSettings.model_fields.items():
        kind, shown = (str, "NAME|FILE") if name == "airfoil" else (float, "X")
        how: dict[str, Any] = {"type": kind, "metavar": shown}
        if field.annotation is bool:
            how = {"action": "store_true", "default": None}
        add(
            f"--{name.replace('_', '-')}",
            help=argparse.SUPPRESS if name in hidden else field.description,
            **how,
        )
    start = parser.add_argument_group(
        "where training starts (shipped weights)"
    ).add_mutually_exclusive_group()
    start.add_argument("--start", type=Path, metavar="RUN_DIR", help="an earlier run")
    start.add_argument("--cold", action="store_true", help="random weights")


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    return {
        name: value for name in CascadeSettings.model_fields if (value := getattr(args, name)) is not None
    }


def read_case(args: argparse.Namespace) -> CascadeCase:
    """Bad options are refused before anything slow is imported."""
    if args.airfoil is None:
        raise InputError("--airfoil is missing: give a section such as 65-0610, or a coordinates file")
    settings = CascadeSettings.checked(given_settings(args))
    CascadeRecipe.read(args.recipe)

    from pinn_apps.cascade.case import CascadeCase

    case = CascadeCase.of(settings)
    if abs(case.turned_deg) >= 0.005:
        print(
            f"note: {case.section.name} is already staggered by {case.section.stagger_deg:.2f} degrees, "
            f"so --stagger {case.stagger_deg:g} turned it by {case.turned_deg:+.2f} degrees",
            file=sys.stderr,
        )
    return case


def require_same_case(args: argparse.Namespace, earlier: Any) -> None:
    from geometry.blades.section_input import has_changed

    case, advice = earlier.case, f"for another case, use --start {args.out} and another --out"
    for name, value in given_settings(args).items():
        if value != (stored := getattr(case.settings, name)):
            raise InputError(
                f"the run in {args.out} has {name} {'unset' if stored is None else stored}, not {value}: "
                + advice
            )
    # A run holds its blade, so it can go on without the file. A design's blade came from none.
    source = case.settings.airfoil
    at_hand = args.airfoil or os.path.lexists(source)
    if at_hand and "design" not in earlier.results and has_changed(source, case.section):
        raise InputError(f"{source} has changed since the run in {args.out} read it: {advice}")


def read_probes(args: argparse.Namespace) -> np.ndarray | None:
    if (path := _command.probe_file(args)) is None:
        return None

    from pinn_apps.io import probes

    return probes.read_probes(path, ("x", "y"))


def read_taps(args: argparse.Namespace, case: CascadeCase, earlier: Any = None) -> Taps | None:
    """Those of `--measured`, or else those of the run that is resumed."""
    from pinn_apps.cascade.measured.tap_file import fitted_taps
    from pinn_apps.cascade.measured.taps import Taps

    kept = Taps.of_result(earlier.measured) if earlier and earlier.measured else None
    return fitted_taps(getattr(args, "measured", None) or kept, case)


def check(args: argparse.Namespace, name: str, missing: tuple[str, ...] = ()) -> int:
    """Print how the input was understood, and draw it."""
    from pinn_apps.io import storage

    if args.airfoil is None:
        print(storage.to_json({"missing": ["airfoil", *missing]}))
        return _command.OK
    case = read_case(args)
    read_probes(args)
    understood: dict[str, Any] = case.describe() | {"missing": missing}
    if taps := read_taps(args, case):
        understood["measured"] = {
            "taps": len(taps.values),
            "quantity": taps.quantity,
            "places": list(taps.places),
        }
    if not args.no_plots:
        from pinn_apps.cascade.output.row_plot import draw_row

        understood["drawing"] = _command.writable_folder(args, name) / _command.CHECK_DRAWING
        draw_row(case, understood["drawing"])
    print(storage.to_json(understood))
    return _command.OK


def write_run(
    args: argparse.Namespace,
    flow: CascadeFlow,
    folder: Path,
    probes: np.ndarray | None,
    figures: bool,
    unchanged: bool = False,
) -> None:
    """The results go in first, so that nothing is lost if drawing is cut short.

    A flow that is `unchanged` from the folder's own keeps its files, and gains those that it lacks.
    """
    from pinn_apps.cascade.output.field_mesh import FieldMesh
    from pinn_apps.io import storage

    inputs = _command.inputs(args)
    with (_run_files.adding if unchanged else _run_files.replacing)(folder, inputs) as stage:
        flow.save(stage)
        if probes is not None:
            storage.write_columns(stage / _command.PROBES, flow.evaluate(probes))
    with _run_files.adding(folder, inputs) as stage:
        mesh = FieldMesh.of(flow)
        mesh.write_vtk(stage / "field.vtu")
        if figures:
            from pinn_apps.cascade.output.plots import draw_figures

            draw_figures(mesh, stage)

"""From a starting section, find the blade that gives a wanted turning with the lowest peak Mach or loss,
or the blade that has a wanted surface Mach number."""

import argparse
import functools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pinn_apps
from cases import _cascade, _command, _run_files
from cases._cascade_summary import summary
from pinn_apps.cascade.design.goal import BLADE_FILE, DesignGoal, InverseGoal
from pinn_apps.errors import InputError

if TYPE_CHECKING:
    from pinn_apps.cascade.design.inverse.target import Target

_GOAL_FIELDS = DesignGoal.model_fields | InverseGoal.model_fields


def main(argv: Sequence[str] | None = None) -> int:
    parser = _command.Parser("design", __doc__)
    add = parser.add_argument_group("the goal").add_argument
    described = {name: field.description for name, field in _GOAL_FIELDS.items()}
    add("--turning", type=float, metavar="DEG", help=described["turning"])
    add("--objective", metavar="peak-mach|loss", help=described["objective"])
    add("--incidences", type=float, nargs="+", metavar="DEG", help=described["incidences"])
    add(
        "--target",
        type=Path,
        metavar="FILE|RUN_DIR",
        help="a surface Mach number to match, in place of --turning",
    )
    add("--tolerance", type=float, metavar="MACH", help=described["tolerance"])
    add("--free", nargs="+", metavar="stagger|pitch", help=described["free"])
    add("--iterations", type=int, metavar="N", help=described["iterations"])
    _cascade.add_options(parser)
    parser.writes(BLADE_FILE)
    return _command.run(parser, _design, argv)


def _design(args: argparse.Namespace) -> int:
    if args.check:
        given = args.turning is not None or args.target is not None
        if given:
            _goal(args, _target(args, None))
        return _cascade.check(args, "design", () if given else ("turning",))
    earlier = _command.earlier_run(args, "cascade")
    stored = earlier and _resumed(args, earlier.summary().get("design"))
    target = _target(args, stored)
    goal, case, probes = _goal(args, target), _cascade.read_case(args), _cascade.read_probes(args)
    if isinstance(goal, DesignGoal):
        goal.refuse_backflow(case.inlet_angle_deg)
    if stored and stored.get("start_digest", case.section.digest) != case.section.digest:
        raise InputError(
            f"{args.airfoil} has changed since the design in {args.out} read it: give another --out"
        )

    with _command.output_folder(args, "design") as folder:
        options = {
            **dict(goal),
            "controls": stored and stored["controls"],
            "start": args.start,
            "cold": args.cold,
            "report": None if args.quiet else _report,
        }
        if target is None:
            solve = functools.partial(pinn_apps.design_blade, case, **options)
        else:
            solve = functools.partial(pinn_apps.inverse_design, case, target, **options)
        design, interrupted = _command.trained(args, solve)
        figures = not (args.no_plots or interrupted)
        _cascade.write_run(args, design, folder, probes, figures)
        if figures:
            from pinn_apps.cascade.design.inverse.plot import draw_inverse_design
            from pinn_apps.cascade.design.plot import draw_design

            with _run_files.adding(folder, _command.inputs(args)) as stage:
                (draw_design if target is None else draw_inverse_design)(design, stage / "design.png")
    _command.print_table([*summary(design), *_comparison(design.design), ("folder", str(folder))])
    return _command.exit_status(design.doubt, interrupted)


def _goal(args: argparse.Namespace, target: Target | None) -> DesignGoal | InverseGoal:
    if args.turning is None and target is None:
        raise InputError(
            "--turning is missing: give the wanted inlet minus exit angle, in degrees, or else a --target"
        )
    kind = DesignGoal if target is None else InverseGoal
    given = {name: value for name in _GOAL_FIELDS if (value := getattr(args, name)) is not None}
    for name in given.keys() - kind.model_fields.keys():
        raise InputError(f"--{name} {'goes with' if target is None else 'does not go with'} --target")
    return kind.checked(given)


def _target(args: argparse.Namespace, stored: dict[str, Any] | None) -> Target | None:
    """That of the earlier design, if one is resumed."""
    earlier = stored and stored.get("target")
    if args.target is None and not earlier:
        return None

    from pinn_apps.cascade.design.inverse.target import Target

    target = Target.of_result(earlier or {}) if args.target is None else Target.given(args.target)
    if stored and target.columns() != earlier:
        raise InputError(f"the design in {args.out} has another target: give another --out")
    return target


def _resumed(args: argparse.Namespace, earlier: dict[str, Any] | None) -> dict[str, Any]:
    """The earlier design, whose options fill those that `args` leaves out."""
    if earlier is None:
        raise InputError(f"the run in {args.out} is not a design, so it cannot be resumed as one")
    stored = earlier["settings"] | earlier["goal"]
    for name in stored.keys() | _cascade.given_settings(args).keys():
        if (given := getattr(args, name)) is None:
            setattr(args, name, stored[name])
        elif given != stored.get(name) and name not in ("iterations", "tolerance"):
            raise InputError(
                f"the design in {args.out} has {name} {stored.get(name, 'unset')}, not {given}: "
                "give another --out"
            )
    return earlier


def _report(count: int, tried: Any) -> None:
    turning = tried.flows[0].turning_deg
    figures = f"turning {turning:.2f} deg, peak Mach {tried.peak_mach:.4f}, loss {tried.mean_loss:.5f}"
    print(f"shape {count}: {figures}" + ", not trusted" * (not tried.trusted), file=sys.stderr)


def _comparison(design: dict[str, Any]) -> Iterator[tuple[str, str]]:
    before, after = design["before"], design["after"]
    yield "design", f"{design['iterations']} changes of shape, {design['seconds']:.1f} s"
    if "target" in design:
        yield "rms Mach from target", f"{design['starting_mismatch']:.4f} -> {design['mismatch']:.4f}"
    over_all = ("mean_loss", "peak_mach") if len(after["incidences"]) > 1 else ()
    freed = ({"stagger": "stagger_deg"}.get(name, name) for name in design["goal"]["free"])
    for name in *over_all, *freed, "thickness", "area", "nose_radius":
        label = name.removesuffix("_deg").replace("_", " ").replace("peak mach", "highest peak Mach")
        yield label, f"{before[name]:.4f} -> {after[name]:.4f}"
    forms = {"turning_deg": "turning {:.2f}", "overspeed": "overspeed {:.3f}", "loss_estimate": "loss {:.4f}"}
    for old, new in zip(before["incidences"], after["incidences"], strict=True):
        changes = (
            f"{form.format(old[key])} -> {form.split()[1].format(new[key])}" for key, form in forms.items()
        )
        notes = ["separates"] if new["separation"] else []
        statuses = {"was": old["status"], "is": new["status"]}
        notes += [f"{when} {status}" for when, status in statuses.items() if status != "ok"]
        yield f"inlet angle {new['inlet_angle_deg']:g}", ", ".join([*changes, *notes])


if __name__ == "__main__":
    sys.exit(main())

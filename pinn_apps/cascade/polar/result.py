"""A polar: the flow at the best incidence, with every case that was solved on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pinn_apps.cascade.figures import figure
from pinn_apps.cascade.flow import CascadeFlow
from pinn_apps.cascade.performance.working_range import CHOKE, LOSS, OPEN, STALL, Row, is_sound, working_range
from pinn_apps.io import storage
from pinn_apps.studies.table import write_table

TABLE = "polar.csv"
ANGLE_LIMIT = "inlet angle limit"
_FIRST_COLUMNS = (
    "incidence_deg",
    "inlet_angle_deg",
    "status",
    "loss",
    "exit_loss",
    "deviation_deg",
    "turning_deg",
)


@dataclass(frozen=True, eq=False, repr=False)
class Polar(CascadeFlow):
    """The figures of a `CascadeFlow`, such as `deviation_deg`, are those at the best incidence."""

    least_loss = figure("`loss` at the best incidence; for a turbine, `exit_loss`.")
    best_incidence_deg = figure("That of the solved case with the least loss.")
    lowest_incidence_deg = figure("The end of the working range away from stall.")
    highest_incidence_deg = figure("The end of the working range towards stall.")
    lowest_ended_by = figure("`loss doubles`, `stall`, `choke`, or why the search could go no further.")
    highest_ended_by = figure("The same, for the other end.")

    def __repr__(self) -> str:
        found, ends = "no working range", (self.lowest_incidence_deg, self.highest_incidence_deg)
        if None not in ends:
            found = f"least loss {self.least_loss:.4f}, from {ends[0]:z.1f} to {ends[1]:z.1f} degrees"
        return f"<Polar {self.case.section.name}: {self.status}, {found}>"

    @property
    def rows(self) -> list[Row]:
        """Those of `polar.csv`, by rising incidence. `pandas.DataFrame(polar.rows)` takes them."""
        return self.results["polar"]["rows"]

    @property
    def loss_name(self) -> str:
        return self.results["polar"]["loss"]

    @classmethod
    def about(cls, flow: CascadeFlow, rows: Sequence[Row], loss: str, finished: bool) -> Polar:
        """`flow` is the case of `best_of` the rows."""
        found, sound = working_range(rows, loss), is_sound(flow.results, loss)
        figures = {
            "least_loss": flow.results[loss] if sound else None,
            "best_incidence_deg": flow.incidence_deg if sound else None,
        }
        for name in "lowest", "highest":
            end = found and getattr(found, name)
            figures[f"{name}_incidence_deg"] = end and end.incidence_deg
            figures[f"{name}_ended_by"] = end and (
                ANGLE_LIMIT if end.cause == OPEN and finished else end.cause
            )
        ordered = [
            dict.fromkeys(_FIRST_COLUMNS) | dict(row)
            for row in sorted(rows, key=lambda row: row["incidence_deg"])
        ]
        status, doubt = _verdict(flow, figures, finished)
        results = {"status": status, "doubt": doubt, **figures}
        results |= {name: value for name, value in flow.results.items() if name not in results}
        parts = {field.name: getattr(flow, field.name) for field in fields(CascadeFlow)}
        parts["results"] = results | {"polar": {"loss": loss, "rows": ordered}}
        return cls(**parts)

    def save(self, folder: storage.PathLike) -> None:
        """Write `polar.csv`, and the files of a cascade run at the best incidence."""
        write_table(Path(folder) / TABLE, self.rows)
        super().save(folder)


def best_of(rows: Sequence[Row], loss: str) -> Row:
    """The working case with the least loss; failing one, any that is sound; failing that, the first."""
    if found := working_range(rows, loss):
        return found.best
    return min((row for row in rows if is_sound(row, loss)), key=lambda row: row[loss], default=rows[0])


def _verdict(flow: CascadeFlow, figures: Mapping[str, Any], finished: bool) -> tuple[str, str | None]:
    """The status, and the doubt."""
    if not finished:
        return "unconverged", "the search was cut short before both ends of the range were found"
    if figures["least_loss"] is None:
        return (
            flow.status,
            f"no incidence gave a sound flow. At {flow.incidence_deg:z.0f} degrees, {flow.doubt}",
        )
    if figures["lowest_ended_by"] is None:
        return "stalled", "the blade separates at every incidence that was tried, so it has no working range"
    for name in "lowest", "highest":
        cause, end = figures[f"{name}_ended_by"], figures[f"{name}_incidence_deg"]
        if cause not in (LOSS, STALL, CHOKE, ANGLE_LIMIT):
            return cause, f"beyond an incidence of {end:z.1f} degrees it is {cause}: the range may be wider"
    return "ok", None

"""A progress bar on standard error."""

from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from geometry.backend import dde


class ProgressBar(dde.callbacks.Callback):
    """Steps, loss and time, while its `with` block lasts. In a log file, only the last state appears."""

    def __init__(self, label: str = "Training") -> None:
        super().__init__()
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("steps, loss {task.fields[loss]:.1e},"),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            refresh_per_second=5,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(label, total=None, loss=float("nan"), start=False)

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, kind: Any, *_: Any) -> None:
        if self._bar.live.is_started:
            if kind is None:  # the checks ended training early: nothing is left to do
                self._bar.update(self._task, total=self._bar.tasks[0].completed)
            self._bar.stop()

    def on_train_begin(self) -> None:
        self._bar.start()
        self._bar.start_task(self._task)

    def on_epoch_end(self) -> None:
        state = self.model.train_state
        total = getattr(self.model, "planned_steps", None)
        self._bar.update(self._task, completed=state.step, total=total, loss=float(sum(state.loss_train)))

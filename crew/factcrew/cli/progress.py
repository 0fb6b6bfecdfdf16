"""Shows a run's progress on standard error: bars on a terminal, lines elsewhere."""

import sys
import time
from contextlib import redirect_stdout
from types import TracebackType
from typing import TYPE_CHECKING

from typing_extensions import Self

from factcrew.cli.messages import say
from factcrew.reports.common import one_line, plural
from factcrew.schema import Event

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_STEPS = {"extract": "1/3 Extracting", "research": "2/3 Researching", "judge": "3/3 Judging"}


class ProgressDisplay:
    def __init__(self, *, quiet: bool, warnings: bool) -> None:
        self._aside = redirect_stdout(
            sys.stderr
        )  # Standard output is the report's, whatever an agent prints.
        self._quiet = quiet
        self._warnings = warnings
        self._began: dict[str, float] = {}
        self._said: set[str] = set()
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID] = {}

    def __enter__(self) -> Self:
        self._aside.__enter__()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._aside.__exit__(kind, error, traceback)
        if self._bars:
            self._bars.stop()

    def __call__(self, event: Event) -> None:
        if event.step != "setup":
            self._began.setdefault(event.document, time.monotonic())
        if event.status == "warning":
            if self._warnings:
                self._say(f"warning: {event.message}")
        elif event.step == "setup":
            if (not self._quiet or event.status == "started") and event.message not in self._said:
                self._said.add(event.message)
                self._say(event.message)
        elif self._quiet:
            return
        elif sys.stderr.isatty():
            self._advance(event)
        elif event.finding:
            self._say(
                f"[{_STEPS[event.step]}] {event.done}/{event.total} {event.finding.verdict}: {event.finding.claim}"
            )
        elif event.status == "finished" and event.step == "judge" and event.share < 1:
            self._say(f"{event.document}: {event.share:.0%} done, {self._time_left(event)}")
        elif event.status == "finished" and event.step != "judge":
            self._say(f"[{_STEPS[event.step]}] {event.document}: {plural(event.done, 'claim')}")

    def _time_left(self, event: Event) -> str:
        seconds = (time.monotonic() - self._began[event.document]) * (1 - event.share) / event.share
        return f"about {seconds / 60:.0f} min left" if seconds > 90 else f"about {seconds:.0f} s left"

    def _say(self, message: str) -> None:
        if self._bars:
            self._bars.console.print(one_line(message), markup=False, highlight=False, emoji=False)
        else:
            say(one_line(message))

    def _advance(self, event: Event) -> None:
        if not self._bars:
            from rich import progress
            from rich.console import Console

            self._bars = progress.Progress(
                progress.TextColumn("{task.description}"),
                progress.BarColumn(20),
                progress.MofNCompleteColumn(),
                progress.TextColumn("{task.fields[latest]}", markup=False),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._tasks = {
                step: self._bars.add_task(label, total=None, latest="") for step, label in _STEPS.items()
            }
            self._tasks["all"] = self._bars.add_task("Whole draft, %", total=100, latest="")
            self._bars.start()
        if event.share:
            self._bars.update(self._tasks["all"], completed=100 * event.share, latest=self._time_left(event))
        task = self._tasks[event.step]
        self._bars.update(task, completed=event.done, total=event.total or None)
        if event.finding:
            room = max(10, self._bars.console.width - 60)
            self._bars.update(task, latest=one_line(f"{event.finding.verdict}: {event.finding.claim}")[:room])

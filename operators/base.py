"""What all operators share: reporting errors, and running long jobs."""

import textwrap
from typing import Any, Final

import bpy
from bpy.types import Context, Event, Operator

from ..engine.deferred import on_first_use
from ..engine.errors import CancelledError, LivebodyError
from ..engine.progress import no_progress

with on_first_use():
    from ..engine.files import naming_bad_paths
    from ..scene.jobs import BackgroundJob, Work

_JOB_POLL_S: Final = 0.05
_POPUP_COLUMNS: Final = 70


def wrapped_for_popup(message: str) -> str:
    """Blender shows an error in one line, however far past the screen's edge that goes."""
    lines = textwrap.wrap(message, _POPUP_COLUMNS, break_long_words=False, break_on_hyphens=False)
    return " \n".join(lines)  # the status bar drops the line ends


class LivebodyOperator(Operator):
    """Subclasses write `run`. Give each its own docstring: that is its tooltip."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> str | None:
        """Do the work, and return a line for the status bar if there is one."""
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        return self.reporting(self.run, context)

    def reporting(self, step: Any, *arguments: Any) -> set[str]:
        data_before = _data_count()
        try:
            with naming_bad_paths():
                message = step(*arguments)
        except LivebodyError as error:
            self._report_error(error)
            # Blender makes no undo step for a cancelled operator, and its undo can crash on data
            # that appeared between two steps: a mannequin, say, when the sensor then fails.
            return {"CANCELLED" if _data_count() <= data_before else "FINISHED"}
        if message:
            self.report({"INFO"}, message)
        return {"FINISHED"}

    def warn(self, *warnings: str) -> None:
        for warning in warnings:
            self.report({"WARNING"}, warning)

    def _report_error(self, error: LivebodyError) -> None:
        if isinstance(error, CancelledError):
            self.warn(str(error))
        elif self.options.is_invoke and not bpy.app.background:
            self.report({"ERROR"}, wrapped_for_popup(str(error)))
        else:
            self.report({"ERROR"}, str(error))


class FileOperator(LivebodyOperator):
    """Its button opens the file browser first."""

    def invoke(self, context: Context, event: Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class JobOperator(LivebodyOperator):
    """A long job. From a button it shows progress and Esc cancels it; a script just waits.

    Subclasses write `prepare` and `finish`.
    """

    def prepare(self, context: Context) -> Work:
        """Read the scene and return the slow part, which must not touch bpy."""
        raise NotImplementedError

    def finish(self, context: Context, result: Any) -> str | None:
        """Put the result of the slow part into the scene."""
        raise NotImplementedError

    def run(self, context: Context) -> str | None:
        return self.finish(context, self.prepare(context)(no_progress))

    def execute(self, context: Context) -> set[str]:
        if bpy.app.background or not self.options.is_invoke or self.options.is_repeat:
            return super().execute(context)
        self._has_started = False
        outcome = self.reporting(self._start, context)
        if not self._has_started:
            return outcome
        manager = context.window_manager
        self._timer = manager.event_timer_add(_JOB_POLL_S, window=context.window)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC":
            self._job.cancel()
        if not self._job.is_done:
            text = f"{self.bl_label}: {self._job.share:.0%} (Esc to cancel)"
            context.workspace.status_text_set(text)
            # Other input is held back, so that the scene is as `prepare` saw it.
            return {"PASS_THROUGH" if event.type == "TIMER" else "RUNNING_MODAL"}
        self.cancel(context)
        return self.reporting(lambda: self.finish(context, self._job.result()))

    def cancel(self, context: Context) -> None:
        self._job.cancel()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)

    def _start(self, context: Context) -> None:
        self._job = BackgroundJob(self.prepare(context))
        self._has_started = True


def _data_count() -> int:
    return len(bpy.data.objects) + len(bpy.data.actions)

"""Runs inside a real Blender window: installs the zip, then plays the steps of a test.

A test script defines the generator `steps(window)`. Blender's event loop runs at each `yield`,
which may give seconds to wait. Use `yield from` with the methods of `Window` that wait.
"""

import importlib
import runpy
import time
import traceback
from pathlib import Path

import bpy

JOB = Path("/job")


class Window:
    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def viewport(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    def region(self, kind):
        return next(region for region in self.viewport.regions if region.type == kind)

    def module(self, name):
        """One of the installed add-on's modules, such as "scene.live.session"."""
        return importlib.import_module(f"bl_ext.user_default.livebody.{name}")

    def press(self, operator, **properties):
        """Call an operator, such as "livebody.start_capture", as its button would."""
        group, name = operator.split(".")
        place = {"window": self.window, "area": self.viewport, "region": self.region("WINDOW")}
        with bpy.context.temp_override(**place):
            return getattr(getattr(bpy.ops, group), name)("INVOKE_DEFAULT", True, **properties)

    def key(self, kind, x=600, y=500, **modifiers):
        self.window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
        for value in ("PRESS", "RELEASE"):
            self.window.event_simulate(kind, value, x=x, y=y, **modifiers)

    def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            yield 0.05

    def show_sidebar(self, open_panels=(), only=None):
        """Open the Livebody tab, unfold the named panels, and hide top panels not in `only`."""
        panels = self.module("panels.base").LivebodyPanel
        shown = [each for each in _subclasses(panels) if each.is_registered]
        shown.sort(key=lambda each: hasattr(each, "bl_parent_id"))
        for panel in reversed(shown) if open_panels or only else ():
            bpy.utils.unregister_class(panel)
        for panel in shown if open_panels or only else ():
            if panel.__name__ in open_panels:
                panel.bl_options = set()
            if only and not hasattr(panel, "bl_parent_id") and panel.__name__ not in only:
                panel.poll = classmethod(lambda _panel, _context: False)
            bpy.utils.register_class(panel)
        self.viewport.spaces.active.show_region_ui = True
        yield from self.until(lambda: self.region("UI").active_panel_category != "UNSUPPORTED")
        yield 0.5
        self.region("UI").active_panel_category = "Livebody"
        self.viewport.tag_redraw()
        yield 0.5

    def photograph(self, name):
        self.viewport.tag_redraw()
        yield 1.0
        request = JOB / f"{name}.shot"
        request.touch()
        yield from self.until(lambda: not request.exists())


def _subclasses(base):
    return [each for child in base.__subclasses__() for each in (child, *_subclasses(child))]


def _all_steps():
    window = Window()
    (archive,) = JOB.glob("livebody-*.zip")
    with bpy.context.temp_override(window=window.window):
        bpy.ops.extensions.package_install_files(
            filepath=str(archive), repo="user_default", enable_on_install=True
        )
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    yield 0.2
    yield from runpy.run_path(str(JOB / "steps.py"))["steps"](window)
    print("all steps done", flush=True)


def _advance():
    try:
        return next(_steps) or 0.02
    except StopIteration:
        pass
    except Exception:  # noqa: BLE001 - the test reads it from the output
        traceback.print_exc()
    bpy.ops.wm.quit_blender()
    return None


_steps = _all_steps()
bpy.app.timers.register(_advance, first_interval=0.5, persistent=True)

"""Run the module named by the first argument, and write its asyncio task count to `~/tasks` periodically."""

import asyncio
import runpy
import sys
from pathlib import Path

from addon_core import runner

create_original_loop = runner.new_event_loop


def create_counting_loop():
    loop = create_original_loop()

    def write_task_count():
        temporary_path = Path.home() / "tasks.new"
        temporary_path.write_text(str(len(asyncio.all_tasks(loop))))
        temporary_path.replace(Path.home() / "tasks")
        loop.call_later(0.5, write_task_count)

    loop.call_soon(write_task_count)
    return loop


runner.new_event_loop = create_counting_loop
runpy.run_module(sys.argv.pop(1), run_name="__main__")

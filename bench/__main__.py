"""Measure our programs beside hass-mcp, ha-mcp and the built-in server. Times are median (p95)."""

import argparse
import asyncio
import signal
import sys
import tempfile
from contextlib import ExitStack

from bench.dataset import SMALL_HOME_SIZE, Dataset
from bench.environment import install_project
from bench.publish import publish_results
from bench.report import Report
from bench.scenarios import load_sections
from tests.support import install
from tests.support.home_assistant.process import CONFIGURATION_DIRECTORY, HomeAssistant

SECTIONS = load_sections()
STEP_TIMEOUT = 600
# In the tests the recorder commits every change at once. By default it commits every five seconds.
CONFIGURATION = (
    (CONFIGURATION_DIRECTORY / "configuration.yaml")
    .read_text()
    .replace("commit_interval: 0", "commit_interval: 5")
)


class Options(argparse.Namespace):
    """The parsed command line."""

    def is_selected(self, name):
        """Return whether `--only` includes the request or tool called `name`."""
        return not self.only or any(part in name for part in self.only)


def parse_options():
    """Parse and validate the command line."""
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; default: all")
    parser.add_argument(
        "--sizes", nargs="+", type=int, metavar="N", help="entities; default: each section's own"
    )
    parser.add_argument(
        "--only", nargs="+", metavar="TEXT", help="the requests or tools with this in their name"
    )
    parser.add_argument("--seed", type=int, default=1, help="seeds the home and the requests; default: 1")
    parser.add_argument("--rounds", type=int, default=20, help="timed calls for each figure; default: 20")
    parser.add_argument("--write", action="store_true", help="update bench/RESULTS.md and the chart")
    options = parser.parse_args(namespace=Options())
    if unknown_sections := set(options.sections) - set(SECTIONS):
        parser.error(f"unknown section {', '.join(unknown_sections)}; choose from {', '.join(SECTIONS)}")
    if options.rounds < 1 or any(size < SMALL_HOME_SIZE for size in options.sizes or ()):
        parser.error(f"--rounds must be at least 1 and --sizes at least {SMALL_HOME_SIZE}")
    if options.write and (options.sections or options.sizes or options.only):
        parser.error("--write replaces all figures, so it requires a full run")
    return options


def begin_step(title):
    """Print `title` and restart the timeout. It is a signal, as a hung server blocks the event loop."""
    print(f"{title} ...", file=sys.stderr, flush=True)
    signal.alarm(STEP_TIMEOUT)


def _exit_on_timeout(*_):
    raise SystemExit(f"The step timed out after {STEP_TIMEOUT} s.")


async def run_benchmark(options, report):
    """Start one Home Assistant per size and run the selected sections against it."""
    sizes_by_section = {name: options.sizes or SECTIONS[name].sizes for name in options.sections or SECTIONS}
    for size in sorted({*sizes for sizes in sizes_by_section.values()}):
        begin_step(f"Starting a home of {size:,} entities")
        with ExitStack() as stack:
            directory = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True)
            )
            files = {"configuration.yaml": CONFIGURATION}
            ha = HomeAssistant(directory, size=size, seed=options.seed, files=files)
            stack.callback(ha.process.kill)
            await ha.start(wait=False)
            await ha.wait_until_running(STEP_TIMEOUT)
            dataset = Dataset(ha, size, options.seed)
            await dataset.populate()
            for name, sizes in sizes_by_section.items():
                if size in sizes:
                    begin_step(f"  {name}")
                    await dataset.refresh_states()
                    await SECTIONS[name].measure(dataset, options, report)


def main():
    """Run the benchmark and print its tables. Exit with an error if one of our replies was wrong."""
    options = parse_options()
    report = Report()
    install.install_home_assistant()
    for peer in install.PEER_VERSIONS:
        install.install_peer(peer)
    install_project()
    signal.signal(signal.SIGALRM, _exit_on_timeout)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        asyncio.run(run_benchmark(options, report))
    finally:
        signal.alarm(0)
        print(report)
    if report.failures:
        sys.exit(f"Our replies were wrong in: {'; '.join(report.failures)}")
    if options.write:
        publish_results(report, options)


if __name__ == "__main__":
    main()

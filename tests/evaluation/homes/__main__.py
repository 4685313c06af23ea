"""Print the result of each case of a fixture home."""

import argparse
import asyncio
import json
import signal
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from filelock import AsyncFileLock

from tests.evaluation.homes.instance import get_fingerprint, start_home_assistant
from tests.evaluation.homes.loader import load_home
from tests.evaluation.homes.report import format_result, format_summary
from tests.evaluation.homes.runner import run_cases
from tests.support.home_assistant.api_client import HassApi

CONNECTIONS_DIRECTORY = Path(__file__).parents[3] / ".cache/fixture-homes"


def main():
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="python -m tests.evaluation.homes", description=__doc__)
    parser.add_argument("directory", type=Path, help="a directory with home.yaml and cases.json")
    parser.add_argument("case_ids", nargs="*", metavar="case_id", help="run only these cases")
    parser.add_argument("--serve", action="store_true", help="keep Home Assistant running for later runs")
    parser.add_argument("--failures", action="store_true", help="omit the cases that are right in one round")
    arguments = parser.parse_intermixed_args()
    try:
        home = load_home(arguments.directory)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    cases_by_id = {str(case.id): case for case in home.cases}
    if unknown_ids := set(arguments.case_ids) - cases_by_id.keys():
        parser.error(f"{home.name} has no cases with the ids {sorted(unknown_ids)}")

    CONNECTIONS_DIRECTORY.mkdir(parents=True, exist_ok=True)
    connection_file = CONNECTIONS_DIRECTORY / f"{get_fingerprint(home)}.json"
    with TemporaryDirectory(prefix="fixture-home-") as directory:
        if arguments.serve:
            asyncio.run(_serve_home(home, Path(directory), connection_file))
            return
        cases = [cases_by_id[case_id] for case_id in arguments.case_ids] or home.cases
        results = asyncio.run(_evaluate_home(home, cases, Path(directory), connection_file))
    for result in results:
        if not (arguments.failures and result.is_right_in_one_round):
            print(format_result(result, verbose=bool(arguments.case_ids)))
    print(format_summary(home.name, results))


async def _serve_home(home, directory, connection_file):
    stop_requested = asyncio.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(signal_number, stop_requested.set)
    async with start_home_assistant(home, directory) as ha:
        connection_file.touch(mode=0o600)
        connection_file.write_text(json.dumps({"url": ha.url, "token": ha.token}))
        print(f"{home.name} is running at {ha.url}. Press Ctrl-C to stop it.", flush=True)
        try:
            await stop_requested.wait()
        finally:
            connection_file.unlink(missing_ok=True)


async def _evaluate_home(home, cases, directory, connection_file):
    async with _use_home_assistant(home, directory / "home", connection_file) as ha:
        return await run_cases(ha, cases, directory / "programs")


@asynccontextmanager
async def _use_home_assistant(home, directory, connection_file):
    if ha := await _find_running_instance(connection_file):
        # Concurrent runs would reset each other's states.
        async with AsyncFileLock(connection_file.with_suffix(".lock")):
            yield ha
    else:
        async with start_home_assistant(home, directory) as ha:
            yield ha


async def _find_running_instance(connection_file):
    ha = HassApi()
    try:
        connection = json.loads(connection_file.read_text())
        ha.url, ha.token = connection["url"], connection["token"]
        await ha.send_request("GET", "/api/")
    except FileNotFoundError, aiohttp.ClientError:
        return None
    return ha


if __name__ == "__main__":
    main()

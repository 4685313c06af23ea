"""Administration jobs: the calls and reply bytes of each, beside ha-mcp.

To add jobs, add a module to this package with a tuple `JOBS` of `Job`. A job has one function for each
server, `await run(call, ha, name)`, which makes the fewest calls that do the job:

    async def create_label(call, ha, name):
        await call("save_config", kind="label", config={"name": name})

`call` returns the parsed reply, and counts the call and its bytes. `ha` is the Home Assistant, for requests
that are not counted. `name` differs between the servers, so that their items do not collide.
`await prepare(ha, name)` runs before each server's function, and `await verify(ha, name, text)` after it,
with the text of all replies.
"""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple

from bench.dataset import SMALL_HOME_SIZE
from bench.environment import HA_MCP, OURS, Environment
from bench.report import format_target
from bench.scenarios import Section

MAX_BYTE_RATIO = 0.5


class Job(NamedTuple):
    """One job of a user. `ha_mcp` is `None` if that server cannot do it."""

    title: str
    ours: Callable
    ha_mcp: Callable | None
    verify: Callable
    prepare: Callable | None = None


class JobCost(NamedTuple):
    """What one server needed for a job, and whether the result was correct."""

    call_count: int
    byte_count: int
    is_correct: bool

    def __str__(self):
        return f"{self.call_count}, {self.byte_count:,}" + ("" if self.is_correct else ", wrong")


class FailedCallError(Exception):
    """A tool call of a job returned an error."""


def load_jobs():
    """Return the jobs of all modules of this package."""
    return [*import_module(f"{__name__}.{module.name}").JOBS for module in iter_modules(__path__)]


async def run_job(job, run, client, ha, name):
    """Run `run`, one server's function of `job`, and return its cost."""
    replies = []

    async def call_tool(tool, /, **arguments):
        reply = await client.call_tool(tool, arguments)
        replies.append(reply)
        if reply.failed:
            raise FailedCallError(f"{tool}: {reply.text[:500]}")
        return reply.data

    if job.prepare:
        await job.prepare(ha, name)
    try:
        await run(call_tool, ha, name)
    except FailedCallError as error:
        print(f"{job.title}: {error}")
        is_correct = False
    else:
        is_correct = bool(await job.verify(ha, name, "\n".join(reply.text for reply in replies)))
    return JobCost(len(replies), sum(reply.size for reply in replies), is_correct)


async def measure_jobs(dataset, options, report):
    """Report the cost of each selected job on both servers."""
    async with Environment(dataset.ha) as environment:
        clients = {server: await environment.connect(server, "stdio") for server in (OURS, HA_MCP)}
        await environment.wait_until_ready(clients[OURS])
        for index, job in enumerate(load_jobs()):
            if not options.is_selected(job.title):
                continue
            ours = await run_job(job, job.ours, clients[OURS], dataset.ha, f"Alpha {index}")
            if not ours.is_correct:
                report.failures.append(job.title)
            row = {"Job": job.title, OURS: ours, HA_MCP: "no tool"}
            if job.ha_mcp:
                peer = await run_job(job, job.ha_mcp, clients[HA_MCP], dataset.ha, f"Bravo {index}")
                row[HA_MCP] = peer
                if ours.is_correct and peer.is_correct:
                    ratio = ours.byte_count / peer.byte_count
                    is_met = ratio <= MAX_BYTE_RATIO and ours.call_count <= peer.call_count
                    target = f"{ratio:.0%}, at most {MAX_BYTE_RATIO:.0%} and no more calls"
                    row["Target"] = format_target(target, is_met)
            report.add_row("Administration jobs (calls, reply bytes)", row)


SECTION = Section("jobs", measure_jobs, (SMALL_HOME_SIZE,), order=4)

"""Score discovery on a tool catalog with the model-written requests in `requests.tsv`."""

import tomllib
from collections import defaultdict
from pathlib import Path

from xiaozhi_bridge.discovery import ToolIndex

DATA_DIRECTORY = Path(__file__).parent
LANGUAGES = ("zh", "en", "de")
JOBS = tomllib.loads((DATA_DIRECTORY / "jobs.toml").read_text())


def iter_requests():
    """Yield `(job, language, request)`."""
    for line in (DATA_DIRECTORY / "requests.tsv").read_text().splitlines():
        if not line.startswith("#"):
            job, *texts = line.split("\t")
            yield from ((job, language, text) for language, text in zip(LANGUAGES, texts, strict=True))


def get_expected_tool_names(job, server, tools):
    """Return the names of the `tools` that `jobs.toml` lists for `job` on `server`."""
    labels = (JOBS["everyday"] | JOBS["administration"])[job].get(server, "").split()
    return {tool.name for tool in tools if tool.name in labels or tool.name.split("__")[-1] in labels}


def compute_ranks(server, tools):
    """Map `(category, language)` to each request's best rank of an expected tool: 1 to 3, or None."""
    index = ToolIndex(tools)
    ranks = defaultdict(dict)
    for job, language, text in iter_requests():
        if expected_names := get_expected_tool_names(job, server, tools):
            ranking = enumerate(index.rank_tools(text, limit=3), 1)
            best_rank = next((rank for rank, tool in ranking if tool.name in expected_names), None)
            category = "everyday" if job in JOBS["everyday"] else "administration"
            ranks[category, language][text] = best_rank
    return ranks

"""Writes the figures into docs/performance.md, and draws the README's chart."""

import math
import os
import platform
import re
import subprocess
import time
from pathlib import Path

import psutil

from addon_core import __version__
from bench.comparison import LARGE
from bench.environment import BUILT_IN, HA_MCP, HASS_MCP, OURS, our_python
from bench.report import number
from bench.scenarios.requests import REQUESTS
from tests.support import install

DOCS = install.ROOT / "docs"
FIGURES = re.compile(r"(?s)(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)")
# Colour-blind readers can tell these apart. The chart brings its own background, so it suits any theme.
COLOURS = {OURS: "#0072b2", HASS_MCP: "#e69f00", HA_MCP: "#cc79a7", BUILT_IN: "#8a939c"}
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 130, 150, 84, 9, 12


def publish(report, options, docs=DOCS):
    page = docs / "performance.md"
    page.write_text(FIGURES.sub(lambda _: f"\n{_setting(options)}\n\n{report}\n\n", page.read_text()))
    (docs / "images").mkdir(exist_ok=True)
    rows = {name: report.figures["requests", LARGE, "HTTP", name] for name in REQUESTS}
    (docs / "images" / "speed.svg").write_text(chart(rows))


def _setting(options):
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    python = subprocess.check_output([our_python(), "--version"], text=True).strip()
    peers = ", ".join(f"{name} {version}" for name, version in install.PEER_VERSIONS.items())
    command = f"scripts/bench --seed {options.seed} --rounds {options.rounds}"
    return (
        f"Measured on {time.strftime('%Y-%m-%d')} with `{command}`.\n"
        f"{cpu[1] if cpu else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Linux, {python}.\n"
        f"This project {__version__}, {peers}, Home Assistant {install.HOME_ASSISTANT_VERSION}."
    )


def _text(x, y, text, style=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{text}</text>'


def chart(rows):
    """Bars from zero. Each request has a scale of its own, as they differ a hundredfold."""
    parts = [
        _text(20, 28, f"Time to answer in a home of {LARGE:,} entities", 'font-size="16" font-weight="600"'),
        _text(20, 46, "Median over HTTP, in ms. Shorter is better. Each request has its own scale."),
    ]
    for place, (server, colour) in enumerate(COLOURS.items()):
        parts.append(f'<rect x="{LEFT + 120 * place}" y="58" width="10" height="10" fill="{colour}"/>')
        parts.append(_text(LEFT + 120 * place + 15, 67, "this project" if server == OURS else server))
    y = TOP
    for name, timings in rows.items():
        right = {s: timings[s].median for s in COLOURS if s in timings and not timings[s].wrong}
        middle = y + (BAR + 2) * len(right) / 2 + 3
        parts.append(_text(LEFT - 10, middle, name, 'text-anchor="end"'))
        if peers := [ms for server, ms in right.items() if server != OURS]:
            lead = math.floor(10 * min(peers) / right[OURS]) / 10
            parts.append(_text(WIDTH - 20, middle, f"{lead}×", 'text-anchor="end" font-weight="600"'))
        for server, ms in right.items():
            length = max(1, (WIDTH - LEFT - RIGHT) * ms / max(right.values()))
            parts.append(
                f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="{BAR}" fill="{COLOURS[server]}"/>'
            )
            parts.append(_text(LEFT + length + 5, y + BAR - 1, number(ms), 'font-size="10"'))
            y += BAR + 2
        y += GAP
    parts.append(_text(WIDTH - 20, 67, "lead on the fastest", 'text-anchor="end"'))
    parts.append(
        _text(
            20, y + 10, "A server has no bar where it has no such call or answers wrongly.", 'font-size="11"'
        )
    )
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 24}" width="{WIDTH}" role="img"'
        ' font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">',
        "<title>Median time of each request on this project and on three other servers</title>",
        f'<rect x=".5" y=".5" width="{WIDTH - 1}" height="{y + 23}" rx="8" fill="#fff" stroke="#d0d7de"/>',
        *parts,
        "</svg>\n",
    ])  # fmt: skip

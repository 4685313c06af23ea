"""`scripts/demo` does what the README says."""

import re
import signal
import sys

import aiohttp
import psutil

from tests.support.install import ROOT
from tests.support.processes import Process, make_clean_environment


async def test_demo_as_background_job_plays_requests_serves_panels_and_cleans_up(tmp_path):
    temporary_directory = tmp_path / "tmp"
    temporary_directory.mkdir()
    environment = make_clean_environment(tmp_path, {"PYTHONPATH": ROOT, "TMPDIR": temporary_directory})
    # A shell starts a background job with SIGINT ignored.
    ignore_sigint = ["sh", "-c", 'trap "" INT; exec "$@"', "sh"]
    demo = Process(
        [*ignore_sigint, sys.executable, "-m", "scripts.run_demo", "--stay"], environment, tmp_path / "output"
    )
    demo.spawn()
    try:
        await demo.wait_for_log("Ctrl-C", timeout=150)
        assert re.search(r"(\d+) of \1 requests did the right thing", demo.log)
        panel_urls = re.findall(r"page +(http\S+)", demo.log)
        assert len(panel_urls) == 2
        for panel_url in panel_urls:
            async with aiohttp.request("GET", panel_url) as reply:
                assert (reply.status, reply.content_type) == (200, "text/html")
        async with aiohttp.request("GET", panel_urls[0] + "clients") as reply:
            assert "Replace it now" in await reply.text()
        children = psutil.Process(demo.pid).children(recursive=True)
        psutil.Process(demo.pid).send_signal(signal.SIGINT)
        assert await demo.wait() == 0
    finally:
        demo.kill()
    assert len(children) == 3
    assert not any(child.is_running() for child in children)
    assert not list(temporary_directory.iterdir())

"""Whole releases, behind real Caddy and under steady traffic."""

import asyncio
import json
import shutil
import signal
import threading

import pytest
from starlette.responses import StreamingResponse

from coatcheck.deploy.replicas import replicas_of
from tests.deploy.site import HEADERS, await_line
from tests.support.helpers import is_listening, wait_for
from tests.support.upstream import chunks, frames

pytestmark = pytest.mark.slow


def held_stream(until):
    async def body():
        *start, end = frames(chunks("The parcel is on its way."))
        yield b"".join(start)
        await asyncio.to_thread(until.wait, 300)
        yield end

    return StreamingResponse(body(), media_type="text/event-stream")


def test_a_release_and_its_rollback_drop_no_request_and_an_open_stream_drains(site, upstream):
    old, new, finish = site.state.live, site.commit(), threading.Event()
    upstream.will(held_stream(finish))
    chat = json.dumps({"model": "m", "stream": True, "messages": [{"role": "user", "content": "Where is it?"}]})
    with site.traffic(), site.connection() as connection:
        connection.request("POST", "/v1/chat/completions", chat, HEADERS)
        stream = connection.getresponse()
        with site.running() as deploy:
            try:
                await_line(deploy, "Draining")
                wait_for(lambda: not any(map(is_listening, old.ports)))
                assert deploy.poll() is None
            finally:
                finish.set()
            assert stream.read().endswith(b"data: [DONE]\n\n")
            assert deploy.wait(120) == 0
        site.assert_only_live(new)
        assert f"previous    {old.revision}\nlive        {new}" in site.run("--status").stdout
        site.run("--rollback")
        site.assert_only_live(old.revision)


def test_a_stale_build_that_is_healthy_is_caught(site):
    live, wanted = site.state.live, site.commit()
    cached = [shutil.which("cp"), str(next(live.folder.glob("*.whl"))), "{release}"]
    with site.traffic():
        said = site.run(expect=1, build=[cached]).stderr
    assert (f"runs revision {live.revision}, not {wanted}" in said, "Flipped" in said) == (True, False)
    site.assert_only_live(live.revision)


def test_a_build_that_lacks_a_dependency_of_an_extra_is_caught(site):
    live = site.state.live
    with site.edited("knowledge/index/__init__.py", "with needing('knowledge'): import never_declared"), site.traffic():
        said = site.run(expect=1, extras=["knowledge"]).stderr
    assert ("no module never_declared" in said, "Flipped" in said) == (True, False)
    site.assert_only_live(live.revision)


def test_a_build_that_cannot_start_is_caught_and_its_log_is_kept(site):
    live = site.state.live
    with site.edited("__init__.py", "import never_declared"), site.traffic():
        assert "No module named 'never_declared'" in site.run(expect=1).stderr
    assert any("never_declared" in log.read_text() for log in (site.folder / "failed").iterdir())
    site.assert_only_live(live.revision)


def test_a_build_that_fails_after_the_flip_is_rolled_back(site):
    live = site.state.live
    breaks_behind_caddy = (
        "_sound = Restoring.reply\n"
        f"Restoring.reply = lambda self, result: _sound(self, '' if __import__('os').path.exists("
        f"{str(site.folder / 'green')!r}) == {live.colour == 'blue'} else result)"
    )
    with site.edited("proxy/api.py", breaks_behind_caddy), site.traffic():
        said = site.run(expect=1).stderr
    assert all(part in said for part in ("Flipped", "Rolled back", "did not restore"))
    site.assert_only_live(live.revision)


def test_a_deploy_that_was_killed_after_the_flip_can_be_run_again(site):
    new = site.commit()
    with site.traffic():
        with site.running(watch_seconds=300) as deploy:
            await_line(deploy, "Flipped")
            assert "Another deploy is running" in site.run(expect=2).stderr
            deploy.kill()
        assert f"unfinished  {new}" in site.run("--status", expect=1).stdout
        assert "Rolled back" in site.run().stderr
    site.assert_only_live(new)


def test_a_terminated_deploy_rolls_back_by_itself(site):
    live = site.state.live
    with site.running(build=[["{python}", "-c", "import signal; signal.pause()"]]) as deploy:
        await_line(deploy, "Running the build")
        deploy.terminate()
        assert deploy.wait(120) != 0
    site.assert_only_live(live.revision)


def test_a_site_block_that_is_out_of_date_stops_the_deploy_before_the_build(site):
    said = site.run(expect=1, replicas=1).stderr
    assert ("--caddyfile" in said, "Running the build" in said) == (True, False)


def test_recovery_starts_a_replica_that_has_ended(site):
    replica = replicas_of(site.state.live)[0]
    replica.signal(signal.SIGKILL)
    wait_for(lambda: not replica.running)
    assert f"{replica.url} does not answer" in site.run("--status", expect=1).stdout
    site.run("--recover")
    site.assert_only_live(replica.release.revision)

import shutil
import subprocess

import pytest

from tests.deploy.site import Site
from tests.support.helpers import is_listening, wait_for


@pytest.fixture(scope="module")
def site(tmp_path_factory, _provider):
    """A checkout, real Caddy and a first release. Each test leaves some good release live."""
    if not shutil.which("caddy"):
        pytest.skip("needs Caddy on PATH")
    site = Site(tmp_path_factory.mktemp("site"), _provider.url)
    block = site.run("--caddyfile").stdout
    (site.root / "Caddyfile").write_text(f"{{\n\tadmin 127.0.0.1:{site.admin_port}\n}}\n{block}")
    with (site.root / "caddy.log").open("w") as log:
        own_folders = {"XDG_CONFIG_HOME": str(site.root), "XDG_DATA_HOME": str(site.root), "HOME": str(site.root)}
        command = [shutil.which("caddy"), "run", "--config", "Caddyfile"]
        caddy = subprocess.Popen(command, cwd=site.root, env=own_folders, stderr=log)
    try:
        wait_for(lambda: is_listening(site.port))
        site.run()
        yield site
    finally:
        site.stop_replicas()
        caddy.kill()
        caddy.wait()

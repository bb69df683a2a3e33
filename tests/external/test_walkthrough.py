"""Runs the commands of docs/walkthrough.md as they are written, but on free ports."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from conftest import BINARY, ROOT, free_address


def test_from_oxigraph_to_a_named_feature_and_back(tmp_path: Path) -> None:
    page = (ROOT / "docs" / "walkthrough.md").read_text()
    script = "\n".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    for address in ["127.0.0.1:7878", "127.0.0.1:7411"]:
        assert address in script
        script = script.replace(address, free_address())
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "facetry").symlink_to(BINARY)

    with (tmp_path / "output").open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=tmp_path,
            env=os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"},
            stdout=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(timeout=120) == 0
    finally:
        # The servers that the script started are in its process group.
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)

    printed = (tmp_path / "output").read_text()
    promised = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    assert promised
    for text in promised:
        assert text.partition("…")[0] in printed

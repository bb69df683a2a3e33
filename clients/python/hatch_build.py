"""Generates the typed messages from the daemon's own proto files, so that the two cannot drift."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Messages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # A source distribution carries its own copy.
        protos = root / "proto" if (root / "proto").is_dir() else root.parents[1] / "proto"
        self.generated = tempfile.TemporaryDirectory()
        out = self.generated.name
        flags = [f"--proto_path={protos}", f"--python_out={out}", f"--pyi_out={out}"]
        files = sorted(protos.glob("facetry/v1/*.proto"))
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *flags, *files], check=True)
        package = Path(out, "facetry", "v1")
        (package / "__init__.py").touch()
        build_data["force_include"][str(package)] = "facetry/v1"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.generated.cleanup()

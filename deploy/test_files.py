"""What can be checked of the deployment files without systemd, Docker or a cluster running."""

import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import kubernetes_validate
import yaml

HERE = Path(__file__).parent
BINARY = os.environ["FACETRY_BIN"]


def test_systemd_accepts_the_unit_and_finds_it_hardened(tmp_path):
    unit = tmp_path / "facetry.service"
    unit.write_text((HERE / unit.name).read_text().replace("/usr/local/bin/facetry", BINARY))
    verified = subprocess.run(
        ["systemd-analyze", "verify", unit], capture_output=True, check=True, text=True
    )
    assert unit.name not in verified.stderr
    # The exposure runs from 0 to 100.
    subprocess.run(
        ["systemd-analyze", "security", "--offline=true", "--threshold=15", unit], check=True
    )


def test_the_manifest_fits_the_kubernetes_schemas():
    resources = list(yaml.safe_load_all((HERE / "kubernetes.yaml").read_text()))
    assert [resource["kind"] for resource in resources] == ["Service", "StatefulSet"]
    for resource in resources:
        kubernetes_validate.validate(resource, "1.33", strict=True)


def test_the_image_uses_the_right_rust_and_does_not_start_unprotected(tmp_path):
    dockerfile = (HERE / "Dockerfile").read_text()
    package = tomllib.loads((HERE.parent / "Cargo.toml").read_text())["package"]
    assert f"FROM rust:{package['rust-version']}-" in dockerfile
    env = dict(
        pair.split("=") for pair in shlex.split(re.search("^ENV (.*)", dockerfile, re.MULTILINE)[1])
    )
    refused = subprocess.run(
        [BINARY, "serve"],
        env=env,
        cwd=tmp_path,
        capture_output=True,
        check=False,
        text=True,
        timeout=30,
    )
    assert "FACETRY_TOKEN" in refused.stderr

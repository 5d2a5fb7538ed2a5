"""Compiles feint into the wheel, for the platform that GOOS and GOARCH name."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so one Linux wheel serves both C libraries.
PLATFORMS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class GoBuild(BuildHookInterface):  # type: ignore[type-arg]  # its parameters differ between hatchling's releases
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise SystemExit(
                "Building feint from source needs Go 1.26 or later, and there is no go on PATH. "
                "Install it from https://go.dev/dl and try again, or install a wheel that was built elsewhere."
            )
        system, processor = self.go("env", "GOOS", "GOARCH").split()
        name = "feint.exe" if system == "windows" else "feint"
        self.scratch = tempfile.TemporaryDirectory()
        binary = str(Path(self.scratch.name, name))
        # Stamping the commit fails in a checkout that another user owns, as it often is in a container.
        self.go("build", "-trimpath", "-buildvcs=false", f"-ldflags=-s -w -X main.release={self.metadata.version}", "-o", binary, "./cmd/feint")

        platform = PLATFORMS.get((system, processor), sysconfig.get_platform().replace("-", "_").replace(".", "_"))
        build_data.update(pure_python=False, tag=f"py3-none-{platform}", shared_scripts={binary: name})

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

    def go(self, *args: str) -> str:
        done = subprocess.run(["go", *args], cwd=self.root, env=os.environ | {"CGO_ENABLED": "0"}, stdout=subprocess.PIPE, text=True)
        if done.returncode != 0:
            raise SystemExit(f"go {args[0]} failed, for the reason above. feint needs Go 1.26 or later.")
        return done.stdout

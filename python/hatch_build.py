"""Compiles the shared library and the command into the wheel."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SUFFIX = ".dll" if os.name == "nt" else ".so"


class GoBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise RuntimeError(
                "building accrete needs Go 1.26 and a C compiler; "
                "install them, or install a wheel"
            )
        self.scratch = tempfile.TemporaryDirectory()
        library = Path(self.scratch.name, "libaccrete" + SUFFIX)
        command = Path(self.scratch.name, "accrete" + sysconfig.get_config_var("EXE"))
        self.compile("./python", library, shared=True)
        self.compile("./cmd/accrete", command, shared=False)

        if version == "editable":
            shutil.move(library, Path(self.root, "python/src/accrete", library.name))
        else:
            build_data["force_include"][str(library)] = f"accrete/{library.name}"
        build_data["shared_scripts"][str(command)] = command.name
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag()}"

    def finalize(self, version: str, build_data: dict[str, Any], path: str) -> None:
        self.scratch.cleanup()

    def compile(self, package: str, output: Path, *, shared: bool) -> None:
        version = f"example.com/accrete/internal/cli.version=v{self.metadata.version}"
        flags = ["-trimpath", "-buildvcs=false", f"-ldflags=-s -w -X {version}"]
        flags += ["-buildmode=c-shared"] * shared
        subprocess.run(
            ["go", "build", *flags, "-o", output, package],
            cwd=self.root,
            env=os.environ | {"CGO_ENABLED": str(int(shared)), "GOWORK": "off"},
            check=True,
        )


def platform_tag() -> str:
    tag = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    # Go builds for one processor, even under a universal Python.
    return tag.replace("universal2", os.uname().machine) if "macosx" in tag else tag

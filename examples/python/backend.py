"""Builds with maturin, and puts the type stubs that the module writes of itself in the wheel."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import maturin
from maturin import *  # noqa: F403 (the hooks that need no change)

MODULE = maturin.get_config()["module-name"]
os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def build_wheel(folder: str, *settings: Any, **named: Any) -> str:
    with tempfile.TemporaryDirectory() as draft:
        with zipfile.ZipFile(Path(draft, maturin.build_wheel(draft, *settings, **named))) as wheel:
            wheel.extractall(draft)
        script = f"import {MODULE}; print(end={MODULE}.type_stubs())"
        command = [sys.executable, "-X", "utf8", "-E", "-c", script]
        Path(f"{MODULE}.pyi").write_bytes(subprocess.check_output(command, cwd=draft))
    # This second build compiles nothing. It packs the stubs that it now finds.
    return str(maturin.build_wheel(folder, *settings, **named))

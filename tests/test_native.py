import os
import subprocess
import sys

from genetide import _native


def test_widest_instruction_set_is_the_default():
    widest = max(_native.AVAILABLE, key=["baseline", "avx2", "avx512"].index)
    chosen = os.environ.get("GENETIDE_INSTRUCTION_SET") or widest
    assert _native.core.__name__ == f"genetide._core_{chosen}"


def test_unknown_instruction_set_is_named():
    environment = os.environ | {"GENETIDE_INSTRUCTION_SET": "mmx"}
    command = [sys.executable, "-c", "import genetide._native"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "'mmx'; this machine runs" in run.stderr

import os
import subprocess
import sys
from pathlib import Path


def test_compiled_code_stays_inside_its_arrays(tmp_path):
    tests = Path(__file__).parent
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    selected = [tests / "test_kernel_properties.py", f"{tests / 'test_train.py'}::test_three_classes"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *selected]
    outcome = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout[-4000:]

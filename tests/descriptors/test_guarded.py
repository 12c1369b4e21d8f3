import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="guard pages need mprotect")
def test_any_words_give_a_result_or_an_error_and_never_fault():
    script = Path(__file__).with_name("guarded.py")
    run = subprocess.run([sys.executable, script, "1500", "16"], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    ends = json.loads(run.stdout)
    assert ends["llvm"] > 200 and ends["refused"] > 200

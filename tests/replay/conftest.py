import importlib
from pathlib import Path

import pytest

SAMPLERS = Path(__file__).resolve().parents[2] / "samplers"


@pytest.fixture
def kept():
    return SAMPLERS / "h100"


@pytest.fixture
def script(monkeypatch):
    """Imports a script of samplers/ by name."""
    monkeypatch.syspath_prepend(SAMPLERS)
    return importlib.import_module

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the checkout: full recordings, vectors and other people's files."""
    if not (SHARED / "h100").is_dir():
        pytest.skip("needs the data folder ../shared")
    return SHARED


@pytest.fixture(params=["llvm", "numpy"])
def backend(request):
    import texunit as tu

    with tu.options(backend=request.param):
        yield request.param

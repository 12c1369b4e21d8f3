import contextlib

import numpy as np
import pytest

from texunit import opencl


@pytest.fixture
def undefined():
    """`with undefined(rule, *memory):` expects that rule to be broken, and the arrays to be left as they were."""

    @contextlib.contextmanager
    def expect(rule, *memory, match=None):
        before = [each.tobytes() for each in memory]
        with pytest.raises(opencl.UndefinedBehavior, match=match) as caught:
            yield
        assert caught.value.rule == rule
        assert [each.tobytes() for each in memory] == before

    return expect


class Pocl:
    def __init__(self, api, device):
        self.api, self.context = api, api.Context([device])
        self.queue = api.CommandQueue(self.context)

    def kernel(self, source):
        """The kernel `run`, as a function of the number of work-items and its arguments. Arrays go both ways."""
        api, kernel = self.api, self.api.Program(self.context, source).build(["-w"]).run

        def launch(count, *arguments):
            flags = api.mem_flags.READ_WRITE | api.mem_flags.COPY_HOST_PTR
            passed = [api.Buffer(self.context, flags, hostbuf=a) if isinstance(a, np.ndarray) else a for a in arguments]
            kernel(self.queue, (count,), (1,), *passed)  # one size of work-group, so that PoCL compiles once
            for array, buffer in zip(arguments, passed, strict=True):
                if isinstance(array, np.ndarray):
                    api.enqueue_copy(self.queue, array, buffer)

        return launch


@pytest.fixture(scope="session")
def pocl(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POCL_CACHE_DIR", str(tmp_path_factory.mktemp("pocl")))
        patch.setenv("POCL_SIGFPE_HANDLER", "0")  # it would stay for the rest of the test run
        patch.setenv("PYOPENCL_NO_CACHE", "1")
        api = pytest.importorskip("pyopencl", reason="needs pyopencl and PoCL")
        try:
            platforms = [each for each in api.get_platforms() if each.name == "Portable Computing Language"]
        except api.Error:
            platforms = []
        if not platforms:
            pytest.skip("needs PoCL (Debian's pocl-opencl-icd)")
        return Pocl(api, platforms[0].get_devices()[0])

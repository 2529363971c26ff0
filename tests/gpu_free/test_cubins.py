"""Every kernel compiles and links for an H100, without a driver, and keeps its variables in registers."""

import re
from unittest import mock

import pytest
from cuda.core import Linker, LinkerOptions, ObjectCode

from fewgenes_kernels.targets import cuda as target
from fewgenes_kernels.team import MOST_LANES

from .launches import all_kernels, launch_of


@pytest.mark.parametrize("team", ["smallest", "largest"])
@pytest.mark.parametrize("kernel", all_kernels(), ids=lambda kernel: kernel.__name__)
def test_kernel(kernel, team):
    from numba.cuda.typing.typeof import typeof

    _, _, fewest, args, _ = launch_of(kernel)
    signature, lanes = (typeof(((0, 0, 0), *args)),), fewest if team == "smallest" else MOST_LANES
    with mock.patch("numba.cuda.dispatcher.get_current_device") as device:
        device().compute_capability = (9, 0)  # device functions ask the driver for this
        ptx, _ = target.cuda.compile_ptx(target.entry(kernel, lanes), signature, cc=(9, 0), device=False)
    options = LinkerOptions(arch="sm_90", verbose=True, ptxas_options="-v", no_cache=True)
    linker = Linker(ObjectCode.from_ptx(ptx.encode()), options=options)
    assert linker.link("cubin").code
    log = linker.get_info_log()
    assert set(re.findall(r"(\d+) bytes spill stores", log)) == {"0"}, log

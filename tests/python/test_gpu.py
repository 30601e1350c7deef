"""Streams, caching allocators, graphs and late faults, on a real GPU."""

import time
from typing import Any

import corners
import kernels
import pytest
from conftest import cupy_on_a_gpu, run_python, torch_on

# A kernel with so many rounds runs for about a tenth of a second.
LONG = 10_000_000


@pytest.fixture
def torch() -> Any:
    return torch_on("cuda")


@pytest.fixture
def cupy() -> Any:
    return cupy_on_a_gpu()


def ints(torch: Any, *values: int) -> Any:
    return torch.tensor(values, dtype=torch.int32, device="cuda")


def test_a_launch_is_in_order_on_a_side_stream(torch: Any) -> None:
    with torch.cuda.stream(torch.cuda.Stream()):
        # The first round loads the kernels, which may wait for the device.
        for rounds in (1, LONG):
            x, out = ints(torch, 0), ints(torch, 0)
            torch.cuda._sleep(rounds * 10)
            x += 7
            corners.late_copy(rounds, x, out)
            is_running = not torch.cuda.current_stream().query()
            assert (out + 1).item() == 8
    assert is_running


def test_pytorch_does_not_reuse_memory_under_a_kernel(torch: Any) -> None:
    side = torch.cuda.Stream()
    for rounds in (1, LONG):
        x, out = torch.full((1 << 20,), 7, dtype=torch.int32, device="cuda"), ints(torch, 0)
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            corners.late_copy(rounds, x, out)
        del x
        others = [torch.zeros(1 << 20, dtype=torch.int32, device="cuda") for _ in range(8)]
        torch.cuda.synchronize()
        assert (out.item(), len(others)) == (7, 8)


def test_a_tensor_may_outlive_an_external_stream(torch: Any, cupy: Any) -> None:
    for rounds in (1, LONG):
        side = cupy.cuda.Stream(non_blocking=True)
        x, out = torch.full((1 << 20,), 7, dtype=torch.int32, device="cuda"), ints(torch, 0)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.ExternalStream(side.ptr)):
            corners.late_copy(rounds, x, out)
        del side
        x.data = ints(torch, 0)
        others = [torch.zeros(1 << 20, dtype=torch.int32, device="cuda") for _ in range(8)]
        corners.synchronize()
        assert (out.item(), len(others)) == (7, 8)


def test_a_tensor_keeps_another_librarys_memory_under_a_kernel(torch: Any, cupy: Any) -> None:
    side = torch.cuda.Stream()
    for rounds in (1, LONG):
        x, out = torch.from_dlpack(cupy.full(1 << 20, 7, dtype=cupy.int32)), ints(torch, 0)
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            corners.late_copy(rounds, x, out)
        del x
        others = [cupy.zeros(1 << 20, dtype=cupy.int32) for _ in range(8)]
        corners.synchronize()
        assert (out.item(), len(others)) == (7, 8)


def test_pytorch_reuses_a_temporary_of_the_same_stream_at_once(torch: Any) -> None:
    out, before = ints(torch, 0), torch.cuda.memory_stats()["active_bytes.all.current"]
    corners.late_copy(LONG, torch.ones(1 << 20, dtype=torch.int32, device="cuda"), out)
    assert torch.cuda.memory_stats()["active_bytes.all.current"] <= before
    corners.synchronize()


def test_cupy_does_not_reuse_memory_under_a_kernel(cupy: Any) -> None:
    side, pool = cupy.cuda.Stream(non_blocking=True), cupy.get_default_memory_pool()
    for rounds in (1, LONG):
        out = cupy.zeros(1, "i4")
        x = cupy.full(1 << 20, 7, "i4")
        cupy.cuda.Device().synchronize()
        with side:
            corners.late_copy(rounds, x, out)
        del x
        others = [cupy.zeros(1 << 20, "i4") for _ in range(8)]
        is_running = not side.done
        del others
        side.synchronize()
        assert out.item() == 7
    assert is_running
    deadline = time.monotonic() + 10
    while pool.used_bytes() >= 1 << 22:
        assert time.monotonic() < deadline, "the array was never released"
        time.sleep(0.005)


def test_two_frameworks_streams_are_ordered_both_ways(torch: Any, cupy: Any) -> None:
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        for rounds in (1, LONG):
            x, middle, out = ints(torch, 7), cupy.zeros(1, "i4"), ints(torch, 0)
            corners.late_copy(rounds, x, middle)
            corners.late_copy(rounds, middle + 1, out)
            assert out.item() == 8


def test_cupys_per_thread_stream_and_managed_memory(cupy: Any) -> None:
    with cupy.cuda.Stream.ptds, cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        for rounds in (1, LONG):
            out = cupy.zeros(1, "i4")
            corners.late_copy(rounds, cupy.full(1, 7, "i4"), out)
            assert (out + 1).item() == 8


def test_a_fault_is_raised_by_the_next_call_which_does_nothing(torch: Any) -> None:
    out = ints(torch, 0, 0)
    with torch.cuda.stream(torch.cuda.Stream()):
        corners.gather(ints(torch, 5), ints(torch, 1), ints(torch, 0))
    torch.cuda.synchronize()
    with pytest.raises(corners.Fault, match="`gather` faulted .* earlier launch"):
        corners.number(out)
    assert out.tolist() == [0, 0]
    corners.number(out)
    assert out.tolist() == [0, 1]


def test_a_fault_is_printed_at_exit(cupy: Any) -> None:
    script = "import corners, cupy; corners.gather(*(cupy.array([1], 'i4') for _ in range(3)))"
    assert "`gather` faulted" in run_python(script).stderr


def test_pytorch_captures_launches_and_their_faults(torch: Any) -> None:
    table, index, out, total = ints(torch, 5, 6), ints(torch, 0), ints(torch, 0), ints(torch, 0)
    graph, add_up = torch.cuda.CUDAGraph(), corners.torch_op(corners.sum)
    with torch.cuda.graph(graph):
        corners.gather(table * 2, index, out)
        add_up(out, total)
    assert total.item() == 0
    for position in (0, 1):
        index.fill_(position)
        graph.replay()
    assert total.item() == 22
    index.fill_(2)
    graph.replay()
    with pytest.raises(corners.Fault, match="`gather` faulted"):
        corners.synchronize()
    corners.synchronize()


def test_cupy_captures_launches(cupy: Any) -> None:
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, y = cupy.ones(3, "f4"), cupy.zeros(3, "f4")
        kernels.saxpy(1.0, x, y)
        stream.begin_capture()
        kernels.saxpy(10.0, x, y)
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
        assert y.tolist() == [21] * 3


def test_a_compiled_function_may_use_graphs(torch: Any) -> None:
    from torch_softmax import softmax

    compiled = torch.compile(lambda x: softmax(x), mode="reduce-overhead", fullgraph=True)
    for _ in range(4):
        x = torch.randn(32, 1000, device="cuda")
        torch.testing.assert_close(compiled(x), torch.softmax(x, -1))
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]


def test_each_gpu_runs_its_own_arrays(torch: Any) -> None:
    if torch.cuda.device_count() < 2:
        pytest.skip("there is only one GPU")
    first, second = ints(torch, 0, 0), ints(torch, 0, 0).to("cuda:1")
    corners.number(second)
    assert (second.tolist(), torch.cuda.current_device()) == ([0, 1], 0)
    with pytest.raises(ValueError, match="`to` is on .* device 1"):
        corners.copy(first, second)

"""The module itself: its docs and stubs, and threads, signals and forks."""

import ast
import inspect
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corners
import kernels
import numpy as np
import pytest
from conftest import run_python


def test_docstrings_and_signatures_come_from_rust() -> None:
    assert kernels.__doc__ == "Rust kernels for PyTorch, CuPy and NumPy arrays."
    assert str(inspect.signature(kernels.saxpy)) == "(a, x, y, *, global_range=None)"
    assert str(kernels.saxpy.__doc__).startswith("Adds `a * x` to `y`.\n")
    assert "y: A contiguous array of bfloat16 or float16 or float32, written." in str(
        kernels.softmax.__doc__
    )


def test_the_wheel_has_the_stubs() -> None:
    package = Path(kernels.__file__).parent
    assert (package / "__init__.pyi").read_text("utf8") == kernels.type_stubs()
    assert (package / "py.typed").exists()


def test_stubs_keep_a_doc_comment_as_text() -> None:
    stubs = ast.parse(corners.type_stubs()).body
    functions = {it.name: it for it in stubs if isinstance(it, ast.FunctionDef)}
    assert set(functions) == {name for name, it in vars(corners).items() if inspect.isbuiltin(it)}
    for name, function in functions.items():
        assert ast.get_docstring(function) == getattr(corners, name).__doc__
    assert str(corners.fill.__doc__).startswith(
        'Has """quotes""", a \\backslash, ünïcode\n\n'
        '    and an indented line that ends in a quote"\n'
    )


def test_a_name_that_is_taken_gets_an_underscore() -> None:
    out = np.zeros(1, np.int32)
    corners.synchronize_(lambda_=7, global_range_=2, _=0, __=0, in_=out, global_range=1)
    assert out.tolist() == [5]
    # Without its underscore, this would hide the type `int` from the stubs.
    corners.int_(out)
    assert out.tolist() == [0]


def test_a_call_keeps_no_reference() -> None:
    x, y = np.zeros(2, np.int32), np.zeros(3, np.int32)
    before = sys.getrefcount(x), sys.getrefcount(y)
    corners.number(x)
    with pytest.raises(ValueError):
        corners.copy(x, y)
    assert (sys.getrefcount(x), sys.getrefcount(y)) == before


def test_other_threads_run_during_a_kernel() -> None:
    # The kernel ends only when this thread, which needs the interpreter's lock, raises the flag.
    flags = np.zeros(2, np.int32)
    waiter = threading.Thread(target=lambda: corners.handshake(flags, global_range=1))
    waiter.start()
    while not flags[0]:
        time.sleep(0.001)
    flags[1] = 1
    waiter.join()
    assert flags.tolist() == [2, 1]


def test_each_thread_gets_its_own_faults() -> None:
    def faults(index: int) -> bool:
        table, out = np.zeros(1, np.int32), np.zeros(5000, np.int32)
        try:
            corners.gather(table, np.full(5000, index, np.int32), out)
        except corners.Fault:
            return True
        return False

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(faults, [0, 1] * 50)) == [False, True] * 50


def test_an_interrupt_comes_after_the_kernel() -> None:
    done = run_python("""
import corners, numpy, signal, threading, time
flags = numpy.zeros(2, "i4")
def interrupt():
    while not flags[0]:
        time.sleep(0.001)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    time.sleep(0.05)
    flags[1] = 1
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt).start()
try:
    corners.handshake(flags, global_range=1)
    time.sleep(10)
except KeyboardInterrupt:
    print(flags)
""")
    assert done.stdout == "[2 1]\n", done.stderr


def test_a_child_works_only_if_it_was_forked_before_the_first_call() -> None:
    done = run_python("""
import corners, numpy, os, sys
out = numpy.zeros(2, "i4")
for _ in range(2):
    if os.fork() == 0:
        try:
            corners.number(out)
            print(out)
        except RuntimeError as error:
            print("forked" in str(error), "spawn" in str(error))
        sys.exit()
    assert os.wait()[1] == 0
    corners.number(out)
""")
    assert (done.stdout, done.returncode) == ("[0 1]\nTrue True\n", 0), done.stderr
    assert "Error" not in done.stderr


def test_a_program_may_end_while_daemon_threads_call() -> None:
    done = run_python("""
import corners, numpy, threading
started = threading.Semaphore(0)
def work():
    while True:
        corners.late_copy(1000, numpy.zeros(1, "i4"), numpy.zeros(100, "i4"))
        started.release()
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
for _ in range(20):
    started.acquire()
""")
    assert (done.stderr, done.returncode) == ("", 0)

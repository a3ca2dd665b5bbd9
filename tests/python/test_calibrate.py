import ctypes
import importlib
import json
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import perfcal

QUICK = {"sizes": {"n": [100, 1000]}, "budget": 20, "target_error": 0.9, "name": "f"}


def random_array(n):
    return (np.random.rand(n),)


def calibrate(function, inputs=random_array, **more):
    return perfcal.calibrate(function, inputs=inputs, **QUICK | more)


def failure_of(function, **more):
    with pytest.raises(perfcal.Failure) as raised:
        calibrate(function, **more)
    return raised.value


def statuses(command):
    return [run["status"] for run in json.loads(command("runs", "--json").stdout)["runs"]]


def spin(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass


def test_the_model_has_the_time_of_the_call_and_not_of_its_inputs_or_its_first_use(command):
    calls = []

    def inputs(n):
        time.sleep(0.02)
        return (n,)

    def function(n):
        time.sleep(0 if calls else 0.3)
        calls.append(n)
        spin(1e-6 * n)
        return n

    model = calibrate(function, inputs, reference=lambda n: n, sizes={"n": (200, 3200)}, target_error=0.05, budget=4)
    assert 1000 <= model.predict(n=1100).time_us < 5000
    assert calls == [], "it ran in a worker"
    stored = json.loads(command("predict", "f", "n=1100", "--json").stdout)["predictions"][0]
    assert (stored["time_us"], stored["verification"]) == (model.predict(n=1100).time_us, "full")


@pytest.mark.parametrize(
    ("function", "outcome", "cause"),
    [
        (lambda a: ctypes.string_at(8), "crash", "SIGSEGV"),
        (lambda a: os._exit(0), "crash", "exited with status 0"),
        (lambda a: sys.exit("no more"), "crash", "SystemExit: no more"),
        (lambda a: time.sleep(1000), "timeout", "not finished after 1 s"),
        (lambda a: np.sort(a)[::-1], "wrong_result", "result[0] is"),
        (lambda a: np.sort(a)[1:], "wrong_result", "the shape (99,), expected (100,)"),
        (lambda a: np.sort(a) if len(a) < 1000 else a, "wrong_result", "of 1000 elements wrong"),
        (lambda a: (np.sort(a), a.fill(0))[0], "wrong_result", "a[0] is 0.0"),
        (lambda a: None, "wrong_result", "a[0] is"),
        (lambda a: (each for each in a), "launch_error", "a generator does its work after"),
        (lambda a, b: a, "launch_error", "missing 1 required positional argument: 'b'"),
    ],
)
def test_a_fault_is_a_failure_and_nothing_is_served(function, outcome, cause):
    failure = failure_of(function, reference=np.sort, timeout=1)
    assert (failure.outcome, cause in failure.cause) == (outcome, True), failure
    with pytest.raises(perfcal.NoModel):
        perfcal.open().model("f", "cpu")


@pytest.mark.parametrize("role", ["function", "inputs", "reference"])
def test_an_exception_comes_with_the_users_traceback(role):
    def broken(n):
        return {}["the missing key"]

    failure = failure_of(**{"function": np.sort, "reference": np.sort, role: broken})
    assert 'in broken\n    return {}["the missing key"]' in str(failure)
    assert "KeyError: 'the missing key'" in failure.cause
    assert "_worker" not in str(failure)


def test_a_crash_shows_the_line_of_python():
    def reads_nowhere(a):
        return ctypes.string_at(8)

    assert "in reads_nowhere" in failure_of(reads_nowhere).output


@pytest.mark.parametrize(
    ("more", "kind", "message"),
    [
        ({"inputs": lambda m: ()}, TypeError, r"`inputs` must take the sizes by name \(n\)"),
        ({"inputs": (1, 2)}, TypeError, "`inputs` must be callable"),
        ({"sizes": {"n": (1.5, 9)}}, TypeError, "the size n must be"),
        ({"sizes": {"n": (9, 2)}}, perfcal.Error, "^f: the range of 'n' is empty"),
        ({"name": "a b'; DROP"}, perfcal.Error, "not a valid name"),
        ({"device": "opencl0"}, ValueError, "not on"),
        ({"rtol": "1%"}, ValueError, "numbers of 0 or more"),
        ({"flops": "2 * m"}, perfcal.Error, "flops"),
        ({"reference": lambda a, lock=threading.Lock(): a}, perfcal.Error, "cannot be sent to a worker.*lock"),  # noqa: B008
    ],
)
def test_bad_input_is_refused_before_anything_is_stored(more, kind, message, tmp_path):
    with pytest.raises(kind, match=message):
        calibrate(np.sort, **more)
    assert not (tmp_path / "perfcal.db").exists()


def test_an_absent_device_is_unsupported():
    assert failure_of(np.sort, device="cuda63").outcome == "unsupported"


@pytest.mark.parametrize("make", [np.array, list, lambda values: {"in": [list(values)]}])
def test_changed_arguments_are_restored_before_every_call(make):
    def sort_once(data):
        values = data["in"][0] if isinstance(data, dict) else data
        assert values[0] > values[1], "it is sorted already"
        values.sort()

    calibrate(sort_once, lambda n: (make(range(n, 0, -1)),))
    assert set(perfcal.open().measurements("f").verification) == {"repeat"}


def test_a_function_that_does_not_repeat_itself_fails_but_one_that_draws_from_numpy_passes():
    assert "does not repeat itself" in failure_of(lambda a: a + time.time_ns() % 1000).cause
    generator = np.random.default_rng()
    calibrate(lambda a: a + np.random.rand() + generator.random())
    calibrate(lambda own, n: own.random(n), lambda n: (np.random.default_rng(), n))


def test_a_list_is_the_arguments_only_if_it_holds_arrays():
    calibrate(sorted, lambda n: list(range(n, 0, -1)), reference=np.sort)
    calibrate(lambda a, b: a + b, lambda n: [np.ones(n), np.ones(n)], reference=np.add)


def test_a_scripts_own_helpers_work_however_they_are_called(script):
    script("""
import functools, multiprocessing, perfcal
@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
def square(x):
    return x * x
def work(n):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.map(square, [fibonacci(n)])
perfcal.calibrate(work, inputs=lambda n: n, sizes={"n": 10}, reference=lambda n: [55 * 55])
""")


def test_a_size_beyond_the_memory_is_skipped():
    calibrate(np.sum, lambda n: np.ones(n if n < 1000 else 2**42), sizes={"n": [100, 200, 1000]})
    assert set(perfcal.open().measurements("f").n) == {100, 200}


def test_a_function_with_nothing_to_check_says_so():
    with pytest.warns(UserWarning, match="so it was not checked"):
        calibrate(lambda a: None)
    with pytest.warns(UserWarning, match="so it was not checked"):
        perfcal.qualify(lambda a: None, inputs=random_array, sizes={"n": [100]}, name="f", budget=1)


def test_a_function_with_the_name_of_a_built_in_is_told_how_to_change_it():
    with pytest.warns(UserWarning, match="^the function scan has the name of the built-in.*`name=`"):
        calibrate(np.cumsum, name="scan")


def test_one_core_means_one_thread():
    def threads(a):
        return os.environ["OMP_NUM_THREADS"], len(os.sched_getaffinity(0))

    calibrate(threads, reference=lambda a: ("1", 1))


SCRIPT = """
import numpy as np, perfcal
{padding}
weights, names = np.arange(4.0), set("abcdef")
def scaled(a):
    return a * weights.sum() * {factor} * len(names)
perfcal.calibrate(scaled, inputs=lambda n: np.ones(n), sizes={{"n": [100, 1000]}}, target_error=0.9)
"""


def test_the_code_is_the_identity_wherever_it_stands(script):
    def hashes():
        import sqlite3

        return sqlite3.connect("perfcal.db").execute("SELECT count(*) FROM codelet").fetchone()[0]

    script(SCRIPT.format(padding="", factor=2))
    script(SCRIPT.format(padding="# a comment\n\nsum = 1", factor=2))
    assert hashes() == 1
    script(SCRIPT.format(padding="", factor=3))
    assert hashes() == 2


def install(folder, version, body):
    """As pip would leave it."""
    for old in folder.glob("fastmath-*"):
        (old / "METADATA").unlink()
        old.rmdir()
    (folder / f"fastmath-{version}.dist-info").mkdir(parents=True)
    (folder / f"fastmath-{version}.dist-info/METADATA").write_text(f"Name: fastmath\nVersion: {version}\n")
    (folder / "fastmath.py").write_text(f"def double(a):\n    return {body}\n")


def test_an_upgraded_package_makes_the_model_stale_and_is_compared_like_a_driver(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    install(tmp_path / "site-packages", "1.0", "2 * a")
    importlib.invalidate_caches()
    fastmath = importlib.import_module("fastmath")
    common = {"inputs": random_array, "sizes": {"n": [100]}, "reference": lambda a: a + a, "name": "f", "budget": 2}
    assert perfcal.calibrate(fastmath.double, **common).stale_reason is None
    perfcal.qualify(fastmath.double, label="old", **common)

    install(tmp_path / "site-packages", "1.1", "2.001 * a")
    with pytest.warns(UserWarning, match="stale.*fastmath-1.0"):
        perfcal.open().model("f").predict(n=100)
    result = perfcal.qualify(fastmath.double, label="new", against="old", **common)
    assert (result.verdict, result.findings[0]["kind"]) == ("regression", "wrong_result")
    assert [(each["what"], each["old"][:3], each["new"][:3]) for each in result.stack_changes] == [
        ("fastmath", "1.0", "1.1")
    ]
    assert not any("changed sources" in each for each in result.caveats)


def test_a_module_goes_as_it_is_in_memory_or_else_is_imported(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_settings.py").write_text("factor = 1\ndef scaled(a):\n    return factor * a\n")
    (tmp_path / "own_library.py").write_text(
        "import ctypes\nc = ctypes.CDLL(None)\ndef size(n):\n    return c.abs(-n)\n"
    )
    settings, library = map(importlib.import_module, ("own_settings", "own_library"))
    settings.factor = 3
    calibrate(settings.scaled, reference=lambda a: 3 * a)
    calibrate(lambda a: settings.scaled(a), reference=lambda a: 3 * a)
    settings.factor = 4
    assert failure_of(lambda a: settings.scaled(a), reference=lambda a: 3 * a).outcome == "wrong_result"
    calibrate(library.size, lambda n: n, reference=lambda n: n)


def test_ctrl_c_keeps_what_was_measured_and_leaves_nothing_behind(command, tmp_path):
    (tmp_path / "scratch").mkdir()
    source = """
import pathlib, signal, time, perfcal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
def slow(n):
    time.sleep(0.01)
    n > 8 and pathlib.Path("under way").touch()
    return n
perfcal.calibrate(slow, inputs=lambda n: n, sizes={"n": (1, 10**9)}, budget=600, target_error=1e-5)
"""
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    with subprocess.Popen([sys.executable, "-c", source], stderr=subprocess.PIPE, env=environment) as process:
        while not (tmp_path / "under way").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate()[1]
    assert statuses(command) == ["interrupted"]
    assert len(perfcal.open().measurements("slow")) > 0
    assert list((tmp_path / "scratch").iterdir()) == []


def test_no_command_can_run_it_from_the_database(command, tmp_path):
    marker = tmp_path / "ran"
    calibrate(lambda a: marker.touch() or a)
    marker.unlink()
    assert "'f' is a Python function" in command("calibrate", "f").stderr
    assert command("validate").returncode == 3
    assert command("report").returncode == command("show", "f").returncode == 0
    assert not marker.exists()


def test_importing_loads_no_framework_and_no_library(script):
    source = "import sys, perfcal; print(sorted({'numpy', 'pandas', 'torch', 'triton'} & set(sys.modules)))\n"
    source += "print([line for line in open('/proc/self/maps') if 'perfcal' in line.rpartition('/')[2]])"
    assert script(source) == "[]\n[]\n"


@pytest.mark.parametrize("has_own_stream", [False, True])
def test_work_on_any_stream_is_waited_for_on_both_clocks(has_own_stream, build, monkeypatch, tmp_path, command):
    stand_ins = build / "lib/stand-ins"
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{stand_ins}:{stand_ins}/cuda")
    monkeypatch.setenv("STAND_IN_FOLDER", str(tmp_path))
    monkeypatch.setenv("STAND_IN_GPUS", "count=2 exclusive")
    if not (stand_ins / "cuda/libcuda.so.1").exists():
        pytest.skip("needs a build with the CUDA Toolkit's headers")
    made = {}

    def queue_work(n):
        if not made:
            made.update(driver=ctypes.CDLL("libcuda.so.1"), stream=ctypes.c_void_p())
            if has_own_stream:
                made["driver"].cuStreamCreate(ctypes.byref(made["stream"]), 1)
        return made["driver"].stand_in_occupy(made["stream"], n)

    calibrate(queue_work, lambda n: n, reference=lambda n: 0, device="cuda:1")
    for clock in ("host", "device"):
        assert perfcal.open().samples("f", "cuda1", clock=clock).query("n == 1000").time_us.min() >= 990
    assert not (tmp_path / "broken_rules").exists()

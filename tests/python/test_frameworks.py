"""Numba, PyTorch, CuPy and Triton, where they are installed: on a GPU if there is one, and else on the CPU."""

import json

import numpy as np
import pytest

import perfcal

QUICK = {"sizes": {"n": [64, 256]}, "target_error": 0.9, "name": "f"}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def device(torch):
    return "cuda" if torch.cuda.is_available() else "cpu"


def test_numbas_compiling_is_neither_timed_nor_a_hang():
    numba = pytest.importorskip("numba")

    @numba.njit(parallel=True)
    def total(a):
        result = 0.0
        for i in numba.prange(len(a)):
            result += a[i]
        return result

    model = perfcal.calibrate(total, inputs=lambda n: np.random.rand(n), reference=np.sum, timeout=0.3, **QUICK)
    assert model.predict(n=64).time_us < 10_000


def test_narrow_reals_and_gradients_are_checked(torch, device):
    def inputs(n):
        return tuple(torch.randn(n, n, dtype=torch.bfloat16, device=device) for _ in range(2))

    common = {"inputs": inputs, "reference": lambda a, b: a.double() @ b.double(), "device": device, **QUICK}
    perfcal.calibrate(torch.matmul, **common)
    with pytest.raises(perfcal.Failure, match="wrong_result"):
        perfcal.calibrate(lambda a, b: a[:, 1:] @ b[1:], **common)

    common |= {"inputs": lambda n: torch.randn(n, device=device, requires_grad=True)}
    common |= {"reference": lambda x: x.square().sum().backward()}
    perfcal.calibrate(lambda x: (x * x).sum().backward(), **common)
    with pytest.raises(perfcal.Failure, match=r"x.grad\[0\]"):
        perfcal.calibrate(lambda x: (x * x.detach()).sum().backward(), **common)


def test_a_networks_weights_are_checked_and_restored_and_settings_come_along(torch, device):
    def step(rate):
        def train(network, x):
            assert x.dtype == torch.float64
            network(x).sum().backward()
            with torch.no_grad():
                network.weight -= rate * network.weight.grad

        return train

    common = {"inputs": lambda n: (torch.nn.Linear(n, 4, device=device), torch.rand(3, n, device=device)), **QUICK}
    torch.set_default_dtype(torch.float64)
    try:
        perfcal.calibrate(step(0.1), reference=step(0.1), device=device, **common)
        with pytest.raises(perfcal.Failure, match=r"network.weight\[0, 0\]"):
            perfcal.calibrate(step(0.2), reference=step(0.1), device=device, **common)
    finally:
        torch.set_default_dtype(torch.float32)


def test_a_compiled_function_works(torch, device):
    compiled = torch.compile(lambda x: x.sin() + 1, backend="eager")
    common = {"inputs": lambda n: torch.randn(n, device=device), "device": device, "timeout": 1, **QUICK}
    assert perfcal.calibrate(compiled, reference=lambda x: x.sin() + 1, **common).predict(n=64).time_us < 10_000


def test_a_side_stream_is_waited_for_and_the_wrong_device_is_refused(torch, device):
    if device != "cuda":
        pytest.skip("needs a GPU")

    def aside(x, stream):
        with torch.cuda.stream(stream):
            torch.cuda._sleep(5_000_000)  # cycles
            return x + 1

    common = {"inputs": lambda n: (torch.ones(n, device="cuda"), torch.cuda.Stream()), **QUICK}
    perfcal.calibrate(aside, reference=lambda x, stream: x + 1, device="cuda", **common)
    for clock in ("host", "device"):
        assert perfcal.open().model("f", clock=clock).predict(n=64).time_us > 1000
    with pytest.raises(perfcal.Failure, match='give device="cuda0"'):
        perfcal.calibrate(aside, **common)


def test_cupy_works():
    cupy = pytest.importorskip("cupy")
    common = {"inputs": lambda n: cupy.random.rand(n), "reference": lambda a: np.sort(a.get()), "device": "cuda"}
    perfcal.calibrate(lambda a: a.sort(), **common, **QUICK)
    with pytest.raises(perfcal.Failure, match="wrong_result"):
        perfcal.calibrate(lambda a: a[1:].sort(), **common, **QUICK)


def test_a_kernel_that_is_sent_compiles_for_a_gpu_from_its_arguments_types(torch, script, monkeypatch, tmp_path):
    pytest.importorskip("triton")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    printed = script("""
import pathlib, types, torch, triton, triton.language as tl
from triton.language import constexpr as Fixed
from triton.backends.compiler import GPUTarget
from perfcal._sending import pack, unpack
from perfcal._triton.search import _SavedLaunch, _Search

card = {"get_current_device": lambda: 0, "get_current_stream": lambda device: 0}
triton.runtime.driver.set_active(types.SimpleNamespace(get_current_target=lambda: GPUTarget("cuda", 90, 32), **card))
@triton.jit
def twice(x):
    return 2 * x
@triton.jit
def kernel(x, n, BLOCK: Fixed):
    at = tl.arange(0, BLOCK)
    tl.store(x + at, twice(tl.load(x + at)), at < n)

saved = _SavedLaunch(kernel, pathlib.Path(), {"x": torch.float32, "n": 64})
job = _Search(saved, saved.inputs, tunables={"config": {"one": (triton.Config({"BLOCK": 64}), (1,))}})
unpack(pack(job, job.users_functions())).compile({"config": "one"}, 0)
print(len(list(pathlib.Path("cache").rglob("*.cubin"))))
kernel.warmup(torch.ones(64), 64, BLOCK=64, grid=(1,))
print(len(list(pathlib.Path("cache").rglob("*.cubin"))))
""")
    assert printed.split() == ["1", "1"], "a launch with real tensors finds it in the cache"


KERNEL = """
import json, os, time, warnings
import torch
device = "cuda" if torch.cuda.is_available() else "cpu"
os.environ["TRITON_INTERPRET"] = str(int(device == "cpu"))
import triton, triton.language as tl
import perfcal

def crash(arguments): os.abort()
def hang(arguments): time.sleep(1000)

def config(block, flaw=0, **more):
    return triton.Config({"BLOCK": block, "FLAW": flaw}, **more)

@perfcal.autotune(configs=[CONFIGS], key=["n"], restore_value=["y"])
@triton.jit
def add(x, y, n, BLOCK: tl.constexpr, FLAW: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    end = n - 1 if FLAW == 1 else n // BLOCK * BLOCK if FLAW == 2 else n
    tl.store(y + at, tl.load(x + at, at < end) + tl.load(y + at, at < end), at < end)

chosen = []
for n in SHAPES:
    x, y = (bool(chosen) * torch.randn(n, device=device) for _ in "xy")  # the first is a warm-up on zeros
    expected = x + y
    add[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](x, y, n)
    assert torch.equal(y, expected), "it has run once, and rightly"
    chosen.append(add.best_config.kwargs)
failures = sorted((each.config["BLOCK"], each.outcome) for each in add.failures)
print(json.dumps({"chosen": chosen, "failures": failures, "runs": len(perfcal.open().runs())}))
"""


def autotuned(script, configs, shapes):
    pytest.importorskip("triton")
    return json.loads(script(KERNEL.replace("CONFIGS", configs).replace("SHAPES", str(shapes))))


def test_autotune_names_each_bad_configuration_even_the_first_and_searches_once(torch, script):
    configs = "config(4096, pre_hook=crash), config(2048, 1), config(256), config(1024), config(512, pre_hook=hang)"
    first = autotuned(script, configs, [8192, 8192, 5000, 77])
    assert first["failures"] == [[512, "timeout"], [2048, "wrong_result"], [4096, "crash"]]
    assert all(each["BLOCK"] in (256, 1024) for each in first["chosen"])
    second = autotuned(script, configs, [3000, 8192])
    assert (second["runs"], second["failures"], second["chosen"][1]) == (first["runs"], [], first["chosen"][1])


@pytest.mark.parametrize("configs", ["config(64), config(1024, 2)", "config(1024, 2), config(64), config(128)"])
def test_autotune_does_not_serve_a_configuration_at_a_shape_where_it_is_wrong(torch, script, configs):
    result = autotuned(script, configs, [2**10, 2**10 + 6])
    assert (result["chosen"][1]["FLAW"], result["failures"]) == (0, [[1024, "wrong_result"]])

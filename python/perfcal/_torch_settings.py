"""PyTorch's settings that change what a call computes or costs, which a new process would not have."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any


def _attribute(owner: Any, name: str, default: object) -> tuple[Callable[[], Any], Callable[[Any], Any], object]:
    return lambda: getattr(owner, name, default), lambda value: setattr(owner, name, value), default


def _settings(torch: Any) -> dict[str, tuple[Callable[[], Any], Callable[[Any], Any], object]]:
    """Each with how to read it, how to set it, and its default."""
    matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
    return {
        "dtype": (torch.get_default_dtype, torch.set_default_dtype, torch.float32),
        "device": (lambda: str(torch.get_default_device()), torch.set_default_device, "cpu"),
        "grad": (torch.is_grad_enabled, torch.set_grad_enabled, True),
        "deterministic": (torch.are_deterministic_algorithms_enabled, torch.use_deterministic_algorithms, False),
        "matmul precision": (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision, "highest"),
        "matmul fp32": _attribute(matmul, "fp32_precision", "none"),
        "fp16 reduction": _attribute(matmul, "allow_fp16_reduced_precision_reduction", True),
        "bf16 reduction": _attribute(matmul, "allow_bf16_reduced_precision_reduction", True),
        "cudnn tf32": _attribute(cudnn, "allow_tf32", True),
        "cudnn benchmark": _attribute(cudnn, "benchmark", False),
        "cudnn deterministic": _attribute(cudnn, "deterministic", False),
    }


def changed_settings() -> dict[str, Any]:
    found = {}
    for name, (read, _, default) in _settings(sys.modules["torch"]).items() if "torch" in sys.modules else ():
        # Older versions lack some, and newer ones refuse the old name of what was set by the new.
        with contextlib.suppress(AttributeError, RuntimeError):
            if read() != default:
                found[name] = read()
    return found


def apply_settings(values: dict[str, Any]) -> None:
    if not values:
        return
    import torch

    for name, value in values.items():
        _settings(torch)[name][1](value)

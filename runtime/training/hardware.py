"""Where a run computes, and in what precision."""

import ctypes
import platform
from dataclasses import dataclass

import torch

from ..models.pretrained import has_fast_bfloat16

# mallopt's parameters, from glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4
_LARGEST_INT = 2**31 - 1


@dataclass(frozen=True)
class Hardware:
    """The device of a run."""

    #: "cuda" or "cpu".
    device: str
    #: Whether matrix products are bfloat16.
    bfloat16: bool

    def __str__(self) -> str:
        precision = "bfloat16" if self.bfloat16 else "float32"
        return f"{self.device}, {precision}"

    @property
    def is_gpu(self) -> bool:
        """Whether the device is a GPU."""
        return self.device == "cuda"


def find_hardware() -> Hardware:
    """A CUDA GPU if there is one, and otherwise the CPU."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return Hardware(device, bfloat16=has_fast_bfloat16(device))


def keep_freed_memory() -> None:
    """Stop glibc handing each step's tensors back to the kernel, which would zero them again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, _LARGEST_INT)
        libc.mallopt(_M_MMAP_MAX, 0)

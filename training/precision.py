"""Where training computes, and in what numbers.

It takes a GPU if there is one, and bfloat16 where the hardware has it. Elsewhere that is emulated, and float32 is far
faster.
"""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
HAS_BFLOAT16 = torch.cuda.is_bf16_supported() if DEVICE == "cuda" else torch.cpu._is_avx512_bf16_supported()
FLOAT = torch.bfloat16 if HAS_BFLOAT16 else torch.float32


def autocast() -> torch.autocast:
    return torch.autocast(DEVICE, dtype=torch.bfloat16, enabled=HAS_BFLOAT16)

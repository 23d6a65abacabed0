"""Trains the tagger and writes it where the package loads it from.

python -m training.train DATA WORK OUT [STEPS]
"""

import random
import shutil
import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from training.corpus import ENTITIES
from training.examples import ANYTHING, BITS, Batch, Examples
from training.export import export
from training.network import Network

STEPS = 10_000
CLASS_BITS = torch.tensor([1 << index for index in range(1 + len(ENTITIES))], dtype=torch.uint8)
SMOOTHING = 0.002


def loss_on(network: Network, batch: Batch) -> torch.Tensor:
    rows, traits, _, allowed = map(torch.from_numpy, batch)
    bits = torch.from_numpy(np.unpackbits(batch.flags, axis=1))
    present = (allowed > 0).bfloat16()[:, None]
    with torch.autocast("cpu", dtype=torch.bfloat16):
        logs = network(rows.long(), traits.long(), bits, present).log_softmax(1)
    likelihood = logs.masked_fill(allowed[:, None] & CLASS_BITS == 0, -1e4).logsumexp(1)
    weights = torch.ones(len(allowed))
    weights[allowed == BITS["PERSON"]] = 2.0
    weights[(allowed == 0) | (allowed == ANYTHING)] = 0.0
    return -((likelihood + SMOOTHING * logs.mean(1)) * weights).mean()


def main(data: Path, work: Path, out: Path, steps: int = STEPS) -> None:
    random.seed(0)
    torch.manual_seed(0)
    network = Network(torch.from_numpy(np.load(work / "facts.npy")).bfloat16())
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.08, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 3e-3, total_steps=steps, pct_start=0.04, anneal_strategy="linear", cycle_momentum=False
    )
    started = time.monotonic()
    recent = 0.0
    for step, batch in enumerate(islice(Examples(data, work).batches(), steps), 1):
        loss = loss_on(network, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        recent += loss.item()
        if step % 200 == 0:
            print(f"step {step}/{steps} loss {recent / 200:.4f} {time.monotonic() - started:.0f} s", file=sys.stderr)
            recent = 0.0
    out.mkdir(parents=True, exist_ok=True)
    torch.save(network.state_dict(), work / "network.pt")
    export(network, out / "tagger.onnx")
    shutil.copy(work / "lexicon.npz", out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), *map(int, sys.argv[4:]))

"""Trains the tagger and writes it where the package loads it from.

python -m training.train DATA WORK OUT [--start WEIGHTS] [--steps N] [--workers N]

It starts from the exported WEIGHTS, or else from random ones. It goes on from the checkpoints in WORK.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel
from torch.utils.data import DataLoader

from training.corpus import ENTITIES
from training.examples import ANYTHING, BITS, Batch, Examples
from training.export import export
from training.network import Network
from training.precision import DEVICE, autocast
from training.restore import restored

STEPS = 7000
RATE = 1.6e-3
TUNING_RATE = 8e-4
RUNS = 3
WARM_UP = 100
CLASS_BITS = torch.tensor([1 << index for index in range(1 + len(ENTITIES))], dtype=torch.uint8, device=DEVICE)
IS_PERSON = CLASS_BITS.eq(BITS["PERSON"])
FLAG_BITS = torch.tensor([128 >> index for index in range(8)], dtype=torch.uint8, device=DEVICE)
PERSON_WEIGHT = 2.5
SMOOTHING = 0.002
SAVE_EVERY = 1000


def logs_of(network: Network, batch: Batch) -> torch.Tensor:
    """The logarithm of each class's probability, without the margin."""
    bits = (batch.flags[:, :, None] & FLAG_BITS != 0).flatten(1)
    with autocast():
        logits = network(batch.rows, batch.traits, bits, batch.documents)
    return (logits - batch.margins[:, None] * IS_PERSON).log_softmax(1)


def loss_on(network: Network, batch: Batch) -> torch.Tensor:
    logs = logs_of(network, batch)
    likelihood = logs.masked_fill(batch.allowed[:, None] & CLASS_BITS == 0, -1e4).logsumexp(1)
    weights = torch.where(batch.allowed == BITS["PERSON"], PERSON_WEIGHT, 1.0) * (batch.allowed != ANYTHING)
    return -((likelihood + SMOOTHING * logs.mean(1)) * weights).mean()


def train(network: Network, batches: Iterator[Batch], steps: int, rate: float, checkpoint: Path) -> None:
    learnt = [each for each in network.to(DEVICE).parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(learnt, weight_decay=0.08, betas=(0.9, 0.98), fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, DEVICE)
        done = saved["step"]
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
    for step in range(done + 1, steps + 1):
        optimizer.param_groups[0]["lr"] = rate * min(step / WARM_UP, 1 - (step - 1) / steps)
        loss = loss_on(network, Batch(*(column.to(DEVICE) for column in next(batches))))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learnt, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if step % SAVE_EVERY == 0 or step == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"step": step, "network": network.state_dict(), "optimizer": optimizer.state_dict()}, partial)
            partial.replace(checkpoint)
            print(f"step {step} loss {loss.item():.4f}", file=sys.stderr)


def tuned(start: Path, batches: Iterator[Batch], steps: int, work: Path) -> Network:
    """The mean of several runs from the same weights, which is steadier than any of them."""
    mean = AveragedModel(restored(start))
    for run in range(RUNS):
        network = restored(start)
        train(network, batches, steps, TUNING_RATE, work / f"checkpoint-{run}.pt")
        mean.update_parameters(network.cpu())
    return mean.module


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("data", "work", "out", "--start"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--workers", type=int, default=0, help="processes that make batches")
    options = parser.parse_args()
    lexicon = options.start or options.work
    examples = Examples(options.data, options.work, lexicon)
    batches = iter(DataLoader(examples, batch_size=None, num_workers=options.workers))
    if options.start:
        network = tuned(options.start, batches, options.steps, options.work)
    else:
        network = Network(torch.from_numpy(np.load(lexicon / "facts.npy")).float())
        train(network, batches, options.steps, RATE, options.work / "checkpoint.pt")
    export(network.cpu(), lexicon, options.out)


if __name__ == "__main__":
    main()

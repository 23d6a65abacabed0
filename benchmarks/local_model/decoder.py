"""Greedy decoding of many requests at once.

A step lays the unread tokens of all sequences end to end, so the weights are read from memory once for all of them.
Only attention is computed for each sequence apart. A new sequence starts from the longest prefix that another has read.
"""

import queue
from collections import deque
from concurrent.futures import Future

import torch
from transformers import AttentionInterface, AutoModelForCausalLM

MOST_SEQUENCES = 64
STEP_TOKENS = 96  # no further prompt joins a step that has this many
KEPT_FOR_PREFIXES = 48


class Sequence:
    """A prompt and what has been written after it. `done` gets the written tokens."""

    def __init__(self, prompt: list[int], most_new: int) -> None:
        self.tokens = list(prompt)
        self.prompt_length = len(prompt)
        self.longest = len(prompt) + most_new
        self.read = 0
        self.cache = torch.empty(0)  # layer, key or value, head, position, feature
        self.done: Future[list[int]] = Future()

    def shared_with(self, other: "Sequence") -> int:
        """How many of its first tokens the other has read. The last is left, since reading it gives the next."""
        most = min(other.read, len(self.tokens) - 1)
        return next((at for at in range(most) if self.tokens[at] != other.tokens[at]), most)

    def attend(self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
        end = len(self.tokens)
        keys, values = self.cache[layer, :, None, :, :end]
        keys[:, :, self.read :] = key
        values[:, :, self.read :] = value
        # Heads that share their keys go in as further rows of one head: four times as fast as `enable_gqa`.
        rows = query.reshape(1, keys.size(1), -1, query.size(3))
        causal = None
        if query.size(2) > 1:
            causal = torch.ones(query.size(2), end, dtype=torch.bool).tril(self.read)
            causal = causal.repeat(query.size(1) // keys.size(1), 1)
        return torch.nn.functional.scaled_dot_product_attention(rows, keys, values, causal).reshape(query.shape)


def _attention(module, query, key, value, _mask, *, sequences: list[Sequence], **_):
    lengths = [len(sequence.tokens) - sequence.read for sequence in sequences]
    pieces = zip(sequences, query.split(lengths, 2), key.split(lengths, 2), value.split(lengths, 2), strict=True)
    outputs = [sequence.attend(module.layer_idx, *tensors) for sequence, *tensors in pieces]
    return torch.cat(outputs, 2).transpose(1, 2), None


def _pack(linear: torch.nn.Linear) -> None:
    """Lays the weights out for oneDNN once, which it would otherwise do in every step."""
    packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data, STEP_TOKENS)
    linear.weight = None
    linear.forward = lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, linear.bias, "none", [], "")


class Decoder:
    def __init__(self, name: str, end_token: int) -> None:
        AttentionInterface.register("by_sequence", _attention)
        self._model = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.bfloat16, attn_implementation="by_sequence"
        )
        for module in self._model.modules():
            if isinstance(module, torch.nn.Linear):
                _pack(module)
        self._end_token = end_token
        self._waiting: queue.Queue[Sequence] = queue.Queue()
        self._active: list[Sequence] = []
        self._finished: deque[Sequence] = deque(maxlen=KEPT_FOR_PREFIXES)

    def submit(self, prompt: list[int], most_new: int) -> Future[list[int]]:
        sequence = Sequence(prompt, most_new)
        self._waiting.put(sequence)
        return sequence.done

    @torch.inference_mode()
    def run_forever(self) -> None:
        torch.set_num_threads(1)
        while True:
            self._admit()
            self._step()

    def _admit(self) -> None:
        if not self._active:
            self._start(self._waiting.get())
        while not self._waiting.empty() and len(self._active) < MOST_SEQUENCES:
            if sum(len(sequence.tokens) - sequence.read for sequence in self._active) >= STEP_TOKENS:
                return
            self._start(self._waiting.get())

    def _start(self, sequence: Sequence) -> None:
        config = self._model.config
        features = config.hidden_size // config.num_attention_heads
        shape = config.num_hidden_layers, 2, config.num_key_value_heads, sequence.longest, features
        sequence.cache = torch.empty(shape, dtype=torch.bfloat16)

        nearest = max([sequence, *self._active, *self._finished], key=sequence.shared_with)
        sequence.read = sequence.shared_with(nearest)
        sequence.cache[..., : sequence.read, :] = nearest.cache[..., : sequence.read, :]
        self._active.append(sequence)

    def _step(self) -> None:
        tokens, positions, ends = [], [], []
        for sequence in self._active:
            tokens += sequence.tokens[sequence.read :]
            positions += range(sequence.read, len(sequence.tokens))
            ends.append(len(tokens) - 1)
        logits = self._model(
            torch.tensor([tokens]),
            position_ids=torch.tensor([positions]),
            logits_to_keep=torch.tensor(ends),
            use_cache=False,
            sequences=self._active,
        ).logits
        for sequence, token in zip(list(self._active), logits[0].argmax(1).tolist(), strict=True):
            sequence.read = len(sequence.tokens)
            sequence.tokens.append(token)
            if token == self._end_token or len(sequence.tokens) == sequence.longest:
                self._active.remove(sequence)
                self._finished.append(sequence)
                sequence.done.set_result(sequence.tokens[sequence.prompt_length :])

"""Fits factcrew.inference.parts, in PyTorch. That module computes the same things from the exported arrays."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from factcrew.inference import parts
from training.marked import Marked

WIDTH = 64
HIDDEN = 128
EPOCHS = 10
BATCH = 32
RATE = 4e-3
DROPOUT = 0.15
SIGN_DROPOUT = 0.1
RAREST = 5  # the fewest times that a sign must occur
MOST_SIGNS = 12  # of a word

Item = tuple[Tensor, Tensor]  # a sentence's signs and labels


class Tagger(nn.Module):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.names = ["", *names]
        self.signs = nn.Embedding(len(self.names), WIDTH, padding_idx=0)
        self.signs.weight.data *= 0.1
        self.reader = nn.LSTM(
            WIDTH, HIDDEN, parts.LAYERS, batch_first=True, dropout=DROPOUT, bidirectional=True
        )
        self.out = nn.Linear(2 * HIDDEN, 2 * len(parts.KINDS))

    def forward(self, signs: Tensor) -> Tensor:
        """Of sentences of one length."""
        signs = signs * (torch.rand(signs.shape) >= SIGN_DROPOUT * self.training)
        states, _ = self.reader(functional.dropout(self.signs(signs).sum(2), DROPOUT, self.training))
        return self.out(functional.dropout(states, DROPOUT, self.training))

    def save(self) -> None:
        weights = {"signs": self.signs.weight.data, **self.reader.state_dict(), **self.out.state_dict()}
        arrays = {name: one.numpy().astype(np.float16) for name, one in weights.items()}
        np.savez_compressed(parts.WEIGHTS, names=self.names, **arrays)


def fit_tagger(sentences: Sequence[Marked]) -> Tagger:
    torch.manual_seed(0)
    counts = Counter(
        sign for one in {one.text for one in sentences} for word in parts.word_signs(one) for sign in word
    )
    tagger = Tagger(sorted(sign for sign, count in counts.items() if count >= RAREST))
    rows = {name: row for row, name in enumerate(tagger.names)}
    items, random = [_item(one, rows) for one in sentences], Random(0)
    batches = [batch for _ in range(EPOCHS) for batch in _batches(items, random)]
    optimizer = torch.optim.AdamW(tagger.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, len(batches), pct_start=0.1)
    for batch in batches:
        given, labels = map(torch.stack, zip(*batch, strict=True))
        loss = functional.cross_entropy(tagger(given).flatten(0, 1), labels.flatten(), reduction="sum")
        optimizer.zero_grad()
        (loss / BATCH).backward()
        nn.utils.clip_grad_norm_(tagger.parameters(), 5)
        optimizer.step()
        schedule.step()
    return tagger


def _item(sentence: Marked, rows: dict[str, int]) -> Item:
    known = ([rows[sign] for sign in word if sign in rows] for word in parts.word_signs(sentence.text))
    padded = [(word + [0] * MOST_SIGNS)[:MOST_SIGNS] for word in known]
    return torch.tensor(padded), torch.tensor(sentence.labels())


def _batches(items: Sequence[Item], random: Random) -> list[list[Item]]:
    """Each has sentences of one length, so none is padded."""
    ordered = sorted(items, key=lambda item: (len(item[1]), random.random()))
    groups = [list(own) for _, own in groupby(ordered, lambda item: len(item[1]))]
    batches = [own[at : at + BATCH] for own in groups for at in range(0, len(own), BATCH)]
    return random.sample(batches, len(batches))

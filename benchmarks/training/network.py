"""Fits factcrew.entailment.network, in PyTorch. That module computes the same things from the exported arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from factcrew.entailment.network import EXACT_SIGNS, exact_signs, is_echoed, own_labels, read_pair
from factcrew.inference import Entailment
from training.examples import CONTRADICTED, Example

HIDDEN = 128
EPOCHS = 3
BATCH = 16
RATE = 7e-4
DROPOUT = 0.3
DECAY = 2.0


@dataclass
class Item:
    """An example as tensors. Those of the phrases have a row for each, and a column for each token."""

    states: Tensor
    signs: Tensor
    labels: Tensor
    own: Tensor
    says: Tensor
    blamed: Tensor  # 1 for a wrong token, 0 for a sound one, -1 where that is not known

    @classmethod
    def of(cls, example: Example, model: Entailment) -> "Item":
        labels, _, draft = read_pair(model, example.premise, example.statement)
        phrases = [one for one in example.labels if draft.within(*one.phrase).any()]
        blamed = np.full(len(draft.places), -1)
        for one in phrases:
            if one.wrong or one.says != CONTRADICTED:
                blamed[draft.within(*one.phrase)] = 0
                blamed[draft.within(*one.wrong or (0, 0))] = 1
        return cls(
            torch.from_numpy(draft.states).half(),
            torch.from_numpy(exact_signs(example.premise, example.statement, draft)),
            torch.from_numpy(own_labels(labels)),
            torch.from_numpy(
                np.array([draft.within(*one.phrase) for one in phrases]).reshape(-1, len(blamed))
            ),
            torch.tensor([one.says for one in phrases], dtype=torch.long),
            torch.from_numpy(blamed),
        )


class Network(nn.Module):
    def __init__(self, items: Sequence[Item]) -> None:
        super().__init__()
        sample = torch.cat([item.states for item in items[:: len(items) // 400 + 1]]).float()
        self.mean, self.spread = sample.mean(0), sample.std(0)
        self.states = nn.Linear(self.mean.numel(), HIDDEN)
        self.signs = nn.Linear(EXACT_SIGNS, HIDDEN, bias=False)
        self.phrase = nn.Linear(3 * HIDDEN + 3, 3)
        self.blame = nn.Linear(HIDDEN, 1)
        self.scale = self.mean.numel() ** -0.25  # So many inputs would otherwise swamp the few exact ones.

    def forward(self, items: Sequence[Item]) -> tuple[Tensor, Tensor]:
        states = ((torch.cat([item.states for item in items]) - self.mean) / self.spread).flatten(
            1
        ) * self.scale
        with torch.autocast("cpu", torch.bfloat16):
            read = self.states(states)
        hidden = functional.relu(read.float() + self.signs(torch.cat([item.signs for item in items])))
        hidden, pooled = functional.dropout(hidden, DROPOUT, self.training), []
        for item, tokens in zip(items, hidden.split([len(item.states) for item in items]), strict=True):
            own, count = item.own[..., None] * tokens, len(item.own)
            context = torch.cat([tokens.mean(0), item.labels]).expand(count, -1)
            pooled.append(torch.cat([own.sum(1) / item.own.sum(1, keepdim=True), own.amax(1), context], 1))
        return self.phrase(torch.cat(pooled)), self.blame(hidden)[:, 0]

    def arrays(self) -> dict[str, NDArray[np.float16]]:
        named = {
            "mean": self.mean,
            "spread": self.spread,
            "tokens": torch.cat([self.states.weight * self.scale, self.signs.weight], 1).T,
            "tokens_bias": self.states.bias,
            "phrase": self.phrase.weight.T,
            "phrase_bias": self.phrase.bias,
            "blame": self.blame.weight[0],
            "blame_bias": self.blame.bias,
        }
        return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in named.items()}


def fit_network(items: Sequence[Item], seed: int = 0) -> Network:
    torch.manual_seed(seed)
    network, random = Network(items), Random(seed)
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, EPOCHS * -(-len(items) // BATCH), pct_start=0.1
    )
    for _ in range(EPOCHS):
        order = random.sample(items, len(items))
        for batch in (order[at : at + BATCH] for at in range(0, len(order), BATCH)):
            odds, blame = network(batch)
            blamed = torch.cat([item.blamed for item in batch])
            loss = functional.cross_entropy(odds, torch.cat([item.says for item in batch]))
            pointing = functional.binary_cross_entropy_with_logits(
                blame, blamed.float(), (blamed >= 0) * (1 + 2 * blamed)
            )
            (loss + 2 * pointing).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    return network.eval()


def fit_pointer(
    examples: Sequence[Example], model: Entailment, network: Network
) -> dict[str, NDArray[np.float16]]:
    """From the first and last wrong token to the first and last right one, or to none."""
    cases = []
    for example in examples:
        for label in (one for one in example.labels if one.wrong):
            _, source, draft = read_pair(model, example.premise, example.statement)
            if len(wrong := np.flatnonzero(draft.within(*label.wrong))):
                mine, theirs = (
                    functional.normalize(
                        (torch.from_numpy(states) - network.mean) / network.spread, dim=-1
                    ).bfloat16()
                    for states in (draft.states[wrong[[0, -1]]], source.states)
                )
                right = [np.flatnonzero(source.within(*stretch)) for stretch in example.mends(label)]
                ends = torch.tensor([[one[0], one[-1]] for one in right if len(one)] or [[-1, -1]]).T
                cases.append(
                    (
                        mine,
                        theirs.flatten(1),
                        torch.from_numpy(is_echoed(example.premise, source, example.statement)),
                        ends,
                    )
                )
    shape = 2, *network.mean.shape
    match, mend, echo, none = (nn.Parameter(torch.zeros(size)) for size in (shape, shape, (2,), (2, 1)))
    level = nn.Parameter(torch.ones(2, shape[1], 1) * 3)
    groups = [
        {"params": [match], "lr": 0.1},
        {"params": [mend], "lr": 0.01},
        {"params": [level, echo, none], "lr": 0.05},
    ]
    optimiser = torch.optim.Adam(groups)
    for epoch in range(3):
        for step, (mine, theirs, echoed, ends) in enumerate(Random(epoch).sample(cases, len(cases)), 1):
            scores = (mine * (match + level) + mend).flatten(1) @ theirs.float().T + echo[:, None] * echoed
            torch.cat([scores, none], 1).log_softmax(1).gather(1, ends % (len(echoed) + 1)).logsumexp(
                1
            ).sum().neg().backward()
            if step % BATCH == 0:
                optimiser.step()
                optimiser.zero_grad()
    named = {"match": match + level, "mend": mend, "echo": echo, "none": none.sum()}
    return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in named.items()}

"""A pretrained encoder that learns the marked sentences and marks many more, for the small network to learn from."""

from collections.abc import Iterator, Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModelForTokenClassification, AutoTokenizer

from factcrew.inference import parts
from training.marked import Marked

MODEL = "FacebookAI/roberta-base"
LAYERS = 8  # of its 12; the grammar is in the middle ones
EPOCHS = 3
BATCH = 16
RATE = 1e-4


class Teacher:
    def __init__(self, sentences: Sequence[Marked]) -> None:
        torch.manual_seed(0)
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self._model = AutoModelForTokenClassification.from_pretrained(
            MODEL, num_labels=2 * len(parts.KINDS), num_hidden_layers=LAYERS
        ).train()
        self._model.base_model.embeddings.requires_grad_(False)
        random, ordered = Random(0), sorted(sentences, key=lambda one: len(one.text))
        epoch = [ordered[at : at + BATCH] for at in range(0, len(ordered), BATCH)]
        batches = [batch for _ in range(EPOCHS) for batch in random.sample(epoch, len(epoch))]
        optimizer = torch.optim.AdamW(self._model.parameters(), RATE, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, len(batches), pct_start=0.1)
        for batch in batches:
            scores = torch.cat(self._scores([one.text for one in batch]))
            labels = torch.tensor([label for one in batch for label in one.labels()])
            optimizer.zero_grad()
            functional.cross_entropy(scores, labels).backward()
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1)
            optimizer.step()
            schedule.step()
        self._model.eval()

    @torch.inference_mode()
    def mark(self, texts: Sequence[str]) -> Iterator[Marked]:
        """Fastest if they are sorted by length."""
        for at in range(0, len(texts), BATCH):
            batch = texts[at : at + BATCH]
            for text, scores in zip(batch, self._scores(batch), strict=True):
                yield Marked(text, parts.likeliest(scores.numpy()))

    def _scores(self, texts: Sequence[str]) -> list[Tensor]:
        """A word's are those of its first token."""
        given = self._tokenizer(list(texts), padding=True, return_tensors="pt")
        return [
            scores[[given.char_to_token(row, start) for start in parts.word_starts(text)]]
            for row, (text, scores) in enumerate(zip(texts, self._model(**given).logits, strict=True))
        ]

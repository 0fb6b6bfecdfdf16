"""Writes the scores that transformers gives, which the tests hold the ONNX graphs to.

uv run --with torch --with transformers benchmarks/reference_scores.py > tests/reference_scores.json
"""

import json

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

LONG = " ".join(f"Lock {number} raises a boat by {number + 3} feet." for number in range(1, 30))
PAIRS = [
    ("The bridge opened in 1931.", "The bridge opened in 1936."),
    ("Zoë's café in 東京 seats forty people.", "The café has room for forty."),
    ("The orchard grows pears.", "The orchard was planted by a monk."),
    (LONG, "Lock 2 raises a boat by 5 feet."),  # long enough for DeBERTa's logarithmic position buckets
]


def outputs(name: str, kind: type) -> list[torch.Tensor]:
    tokenizer, model = AutoTokenizer.from_pretrained(name), kind.from_pretrained(name).float()
    with torch.no_grad():
        texts = [pair[:1] if kind is AutoModel else pair for pair in PAIRS]
        return [model(**tokenizer(*text, return_tensors="pt"))[0][0] for text in texts]


entailment = outputs("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", AutoModelForSequenceClassification)
relevance = outputs("cross-encoder/ms-marco-MiniLM-L6-v2", AutoModelForSequenceClassification)
states = outputs("sentence-transformers/all-MiniLM-L6-v2", AutoModel)
rows = [
    {
        "pair": pair,
        "entailment": logits.softmax(0).tolist(),
        "relevance": score.item(),
        "embedding": torch.nn.functional.normalize(tokens.mean(0), dim=0)[:4].tolist(),
    }
    for pair, logits, score, tokens in zip(PAIRS, entailment, relevance, states, strict=True)
]
print(json.dumps(rows, indent=1, ensure_ascii=False))

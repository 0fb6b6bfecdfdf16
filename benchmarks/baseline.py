"""The plain way to check facts: every sentence, BM25's top three, and the same entailment model in transformers.

    python benchmarks/baseline.py DRAFT SOURCES/    (needs torch, transformers and bm25s)

It prints a JSON list of {start, end, verdict}. It imports nothing of factcrew.
"""

import json
import re
import sys
from pathlib import Path

import bm25s
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
VERDICTS = {"entailment": "supported", "contradiction": "contradicted", "neutral": "unverifiable"}
SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.M)


def sentences(text: str) -> list[re.Match[str]]:
    return [
        match for match in SENTENCE.finditer(text) if re.search(r"\w\W+\w", match[0]) and match[0][0] != "#"
    ]


def main(draft: Path, sources: Path) -> None:
    texts = (
        re.sub(r"<[^>]+>", " ", path.read_text(encoding="utf-8")) for path in sorted(sources.rglob("*.*"))
    )
    passages = [match[0] for text in texts for match in sentences(text)]
    index = bm25s.BM25()
    index.index(bm25s.tokenize(passages, show_progress=False), show_progress=False)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).float()
    findings = []
    for claim in sentences(draft.read_text(encoding="utf-8")):
        hits = index.retrieve(
            bm25s.tokenize(claim[0], show_progress=False), k=3, show_progress=False
        ).documents[0]
        pairs = tokenizer(
            [passages[at] for at in hits], [claim[0]] * 3, padding=True, truncation=True, return_tensors="pt"
        )
        with torch.inference_mode():
            chances = model(**pairs).logits.softmax(-1)
        most_decisive = chances[chances[:, model.config.label2id["neutral"]].argmin()]
        verdict = VERDICTS[model.config.id2label[int(most_decisive.argmax())]]
        findings.append({"start": claim.start(), "end": claim.end(), "verdict": verdict})
    print(json.dumps(findings))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

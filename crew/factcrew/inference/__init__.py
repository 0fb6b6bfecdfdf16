"""The small local models, run on ONNX Runtime."""

from factcrew.inference.models import Embedder, Entailment, Inference, Reranker

__all__ = ["Embedder", "Entailment", "Inference", "Reranker"]

# Settings of the whole crew. docs/configuration.md lists every key.

# Each is a Hugging Face name or a folder.
local_models:
  entailment: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
  reranker: cross-encoder/ms-marco-MiniLM-L6-v2

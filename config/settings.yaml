# Settings of the whole crew. docs/configuration.md lists every key.

# Each is a Hugging Face name or a folder.
local_models:
  entailment: MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli
  reranker: cross-encoder/ms-marco-MiniLM-L6-v2

chat:
  parallel: 16  # requests at once; lower it for a server of your own
  timeout_seconds: 120
  requests_per_minute: 3000
  evidence_characters: 24000  # of passages in one call; sources that fit are sent whole
  claims_per_call: 6  # for the judge; a small model does better with 1

# An entry of a list covers its subdomains, so `gov` covers every .gov site.
web:
  search: auto  # Serper, else Firecrawl, else a wiki; or one of serper, firecrawl, wiki, openai, anthropic
  prefer: []
  allow_only: []
  block: []

# For one run; null is no limit. What a limit cuts off is `unchecked`, and a rerun carries on from there.
limits:
  model_calls: null
  searches: null
  seconds: null
  patience_seconds: 180  # for a service that refuses every request as too fast

# Keeps the last kickoff on disk, the draft included, so that `crewai replay` can start from one of its tasks.
store_outputs: false

# How often a request that fails for a passing reason is sent in all. Waiting for a rate limit spends no try.
tries: 3

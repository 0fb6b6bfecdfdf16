# The three tasks, in the order that they run. docs/configuration.md lists every key.

extract_claims:
  agent: claim_extraction_specialist
  description: Write a brief of the draft's topic, then list its checkable claims.
  expected_output: The brief, and each claim with its type, entity, span and search query.

research_evidence:
  agent: evidence_search_researcher
  description: Search the trusted sources for each claim and grade what is found.
  expected_output: Each claim with its relevant passages, or with none.

judge_claims:
  agent: fact_check_judge
  description: Rule on each claim from its passages.
  expected_output: The report, with a verdict, quotes and a suggested fix for each claim.

# A fourth agent, who writes to the author. From the project's folder, with a chat model:
#   factcrew check examples/ferry/draft.md -s examples/ferry/sources --config-dir examples/editor

# An agent or task that is left empty is the packaged one.
claim_extraction_specialist:
evidence_search_researcher:
fact_check_judge:

editor:
  role: Commissioning Editor
  goal: Tell the author what must change before the draft can run, so that they can do it in one sitting.
  backstory: >-
    You pass the checking desk's findings on to writers. You are brief and courteous, and you add no facts
    of your own.
  # llm: openai/gpt-4.1-mini

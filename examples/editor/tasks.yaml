extract_claims:
research_evidence:
judge_claims:

# A task runs after the one above it and is given its output, which here is the report as JSON.
note_to_author:
  agent: editor
  description: |
    Write a note to the author of {document} from the fact-check report.
    For each finding that is contradicted, outdated, imprecise or disputed, give its line, the author's words,
    the source's quote and the suggested fix, all exactly as the report has them. Then ask for a source for
    whatever is unverifiable, and say so if anything is unchecked. Leave out what is supported.
  expected_output: The note, in Markdown, with no preamble.
  output_file: "{name}.note.md"

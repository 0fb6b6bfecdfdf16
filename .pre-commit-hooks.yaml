- id: factcrew
  name: factcrew
  description: Checks the claims in changed documents against the project's trusted sources.
  entry: factcrew check --quiet --format concise
  language: python
  files: \.(md|markdown|rst|html?)$
  require_serial: true

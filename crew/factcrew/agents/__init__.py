"""The CrewAI crew, built from the YAML. Importing CrewAI takes seconds, so others import this on first use."""

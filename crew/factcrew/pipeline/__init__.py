"""A run, from reading the drafts to the report. Start at `run.py`."""

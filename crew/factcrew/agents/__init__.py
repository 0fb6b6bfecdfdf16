"""The crew: its YAML, its three agents and tasks, and the runs that kick it off.

This is the only package that knows CrewAI. Importing that takes seconds, so modules here that do not need it
stay clear of it.
"""

import os

# CrewAI would otherwise call home. A value that the user has set stands.
os.environ.setdefault("CREWAI_DISABLE_TELEMETRY", "true")
os.environ.setdefault("CREWAI_DISABLE_VERSION_CHECK", "true")

"""The checker for agents outside CrewAI, over the Model Context Protocol."""

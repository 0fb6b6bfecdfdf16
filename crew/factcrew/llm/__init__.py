"""Chat models: choosing one, calling it, and asking it for JSON in the YAML's words."""

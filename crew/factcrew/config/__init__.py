"""The YAML files, the environment and the thresholds: how each is found, read and checked."""

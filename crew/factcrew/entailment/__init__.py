"""Reads a phrase against passages with the small models. Research grades by it, and the local judge rules by it."""

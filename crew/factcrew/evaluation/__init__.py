"""Scores a configured crew on case folders and on labelled claims."""

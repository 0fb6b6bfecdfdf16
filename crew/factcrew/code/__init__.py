"""Docs against code: `index` reads Python source, `claims` finds what a guide says of it, and the rest compares the two."""

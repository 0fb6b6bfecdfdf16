"""Figures, units and dates: finding, comparing and respelling them."""

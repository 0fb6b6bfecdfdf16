"""factcrew inside other people's agents."""

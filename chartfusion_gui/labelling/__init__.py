"""The labelling tool, without its window."""

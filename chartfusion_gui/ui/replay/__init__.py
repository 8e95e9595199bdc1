"""The parts of the window that only a replay has."""

"""Showing people what a model learned and what it sees: an HTML page, and a video."""

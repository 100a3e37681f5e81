"""Measurements of accuracy and speed, beside the peers."""

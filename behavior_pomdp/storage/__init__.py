"""Bags, clips, tracks and model files."""

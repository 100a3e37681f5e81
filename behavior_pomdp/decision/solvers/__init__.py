"""Solvers over beliefs."""

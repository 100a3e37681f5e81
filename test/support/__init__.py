"""Rigs for tests with real processes and recordings. The benchmarks borrow them."""

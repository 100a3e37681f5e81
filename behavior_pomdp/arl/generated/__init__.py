"""Generated pairs of people, for the demo and the tests."""

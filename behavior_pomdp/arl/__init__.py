"""Action-reaction learning: memory, conditional mixture, reactor and stick figure."""

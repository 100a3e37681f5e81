"""Generated body movement: what the starter model and the model of ordinary movement learn from."""

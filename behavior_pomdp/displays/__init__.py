"""P(video | display): weighted Gaussians, coupled HMMs and spotting."""

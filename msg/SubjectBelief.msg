# What one subject is thought to be showing.

int32 identity
bool facing
float64[] probabilities # (displays + 1) that each is being shown; the last is that none is
float64[] resemblances  # (displays) that the movement only resembles it so far
float64[] onsets        # (displays) when each would have begun, s
float64[] holding       # (displays) that each is still under way, and not ending or just over

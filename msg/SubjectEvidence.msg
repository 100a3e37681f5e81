# The ticks that one subject has completed since the last picture, which may be none.

int32 identity
bool facing
bool cut                  # they do not follow from the ticks before
float64[] times           # (ticks) when each began, s
float64[] log_likelihoods # (ticks, states of the spotter) by rows

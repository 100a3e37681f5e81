# What the operator is thought to be showing.

string model            # fingerprint of the model; empty, like the rest, if the stages disagree on it
float64 time            # stamp of the newest picture, s
float64[] probabilities # (displays + 1) with the background last
float64[] onsets        # (displays) when each would have begun, s
int32 context           # index of the task's context
bool operator_lost

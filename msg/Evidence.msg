# How well each display explains the stretch of video that ends now.

string model       # fingerprint of the model; empty, like the rest, if the stages disagree on it
float64 time       # stamp of the newest picture, s
float64[] log_odds # (displays) that each has just been made, against the background
float64[] onsets   # (displays) when each would have begun, s
bool operator_lost

# How well each state of the spotter explains what the newest picture adds.

std_msgs/Header header # the picture's stamp
string model           # fingerprint of the model; empty, like the rest, if the stages disagree on it
float64 time           # the same stamp, s
SubjectEvidence[] subjects

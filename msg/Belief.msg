# What everybody in view is thought to be showing.

std_msgs/Header header  # the picture's stamp
string model            # fingerprint of the model; empty, like the rest, if the stages disagree on it
float64 time            # the same stamp, s
SubjectBelief[] subjects
int32 context           # index of the task's context
float64[] probabilities # those of the subject who is likeliest to be showing anything
bool operator_lost      # nobody is in view

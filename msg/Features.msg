# What the tracker makes of one picture.

std_msgs/Header header # the picture's stamp
string model           # fingerprint of the sender's model
float64 time           # the same stamp, s
Subject[] subjects     # everybody in view

# Where everybody in view is. The flow front end cannot tell, and lists nobody.

std_msgs/Header header # the picture's stamp, and the camera's optical frame
float64 time           # the same stamp, s
bool changed           # the picture differs from the one before
Person[] subjects

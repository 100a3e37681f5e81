# Where the middle of one person's shoulders is, from the camera, by their size in the picture.

int32 identity
float64 ahead       # m
float64 left        # m
float64 above       # m
float64 spare_left  # how far the camera can turn left before their body leaves the picture, rad
float64 spare_right # the same to the right
float64 headroom    # share of their distance by which the camera can near them and see their head

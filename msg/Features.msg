# One picture, reduced to the statistics that every display's likelihood needs.

string model          # fingerprint of the sender's model
float64 time          # stamp of the picture, s
float64 interval      # time over which the flow was measured, s; 0 if this picture gave none
float64[] precision   # (d, d) by rows: J, for flow in quarters of the picture width a second
float64[] information # (d) h
float64[] pose        # (k) projection of the region's configuration
float64[] box         # (4) left, top, right and bottom of the region, as fractions of the picture
bool operator_lost
float64 speed         # mean speed of what moves in the region, in the same unit
float64 size          # radius of what moves, in quarters of the picture width
bool cut              # this picture does not follow from the one before

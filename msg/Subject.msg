# The latest measurement of one person, or of the flow front end's region. Lengths are in spans:
# shoulder widths, or quarters of the picture's width.

int32 identity
float64 time          # stamp of the picture in which it was made, s
float64 interval      # time over which the flow was measured, s; 0 at a first sight
float64[] precision   # (d, d) by rows: J, for flow in spans a second
float64[] information # (d) h
float64[] values      # the other features, block after block
float64[] confidence  # (blocks) from 0, unknown, to 1
float64[] box         # (4) left, top, right and bottom, as fractions of the picture
float64 speed         # of what moves, spans a second
float64 lift          # how far a hand is from where it would hang, spans
bool facing           # they face the camera, and so can command
# (11, 3) by rows: x and y as fractions of the picture, and visibility. Left and then right
# shoulder, elbow, wrist, knuckles and hip; then the nose. The flow front end has none.
float64[] keypoints
float64 span          # a shoulder width at their distance, as a fraction of the picture's width

# One decision of the policy, whether or not it moved the robot.

float64 time        # stamp of the deciding picture, s
string action
float64 probability
float64 onset       # when the gesture began, s
bool continued      # the same gesture is still going on
string refusal      # why the robot did not obey, a fault before all else; empty if it did

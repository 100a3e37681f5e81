# What the executor is doing, and why it last stopped. It is also the watchdog's heartbeat.

string STANDING=standing         # ready for a gesture
string MOVING=moving
string TURNING_BACK=turning_back # looking for an operator whom a turn took out of view
string CALLING=calling           # a ROS action that a gesture called is running
string BLOCKED=blocked           # no gesture can move the robot until `reason` has passed

string state
string reason        # what blocks the robot or holds its motion back, or else why it last stopped
string action        # the action under way; empty if none
float64 linear       # commanded speed forwards, m/s
float64 angular      # commanded turn to the left, rad/s
bool commanding      # commands are being sent, if only zeros
float64 timeout      # while they are, the watchdog takes over after this long without a status, s
string model         # fingerprint of the executor's model
string command_topic # full name of the topic that carries the commands
bool stamped         # they are TwistStamped, not Twist
string frame_id      # of stamped commands
int32 operator_identity # the subject who alone may command; -1 while anybody may
string held_back     # the best candidate for a recent movement that was not obeyed, and why

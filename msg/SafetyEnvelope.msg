# How far the camera detector can be trusted now. No number is NaN or infinite.
uint8 NO_EVIDENCE=0  # the objects so far, with those of a profile, assure nothing: range 0
uint8 OK=1           # measured on this drive
uint8 PRIOR=2        # mostly from a stored profile, or from the known conditions that these lie between
uint8 CHANGED=3      # the samples or the image have just changed
uint8 FAULT=4        # an input or stage is silent, frozen, blind, covered or miscalibrated: range 0

std_msgs/Header header               # the node's ROS time, and base_frame
builtin_interfaces/Time valid_until  # after this, treat the range as 0

# The most limiting required class under the braking rule.
uint8 status
string reason
float64 assured_range  # m
float64 max_speed      # m/s that stops within the assured range
uint32 regime          # counts detected changes

RangeEstimate[] estimates  # one per class and rule

# What the envelope holds for.
string[] required_classes
string detector           # model and input size
float64[2] field_of_view  # rad, right and left bearing in base_frame; 0, 0 if unknown

bool speed_known     # the next three mean something only if this is true
float64 speed        # m/s
float64 time_margin  # s until the vehicle must react to stop within the range; negative when outrunning
bool outrunning      # the vehicle is faster than max_speed

string[] warnings  # degraded but working, such as one of LiDAR and radar lost

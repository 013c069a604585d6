# One camera's outcome of a detection frame, or a heartbeat between frames.
std_msgs/Header header  # the latest image's stamp, and base_frame
bool is_frame           # false for a heartbeat
int64 epoch             # changes when the node starts afresh: a clock jump, a looping bag, a respawn

Samples samples      # newly scored; each is sent once
Samples provisional  # all misses of tracks that are still unresolved; replaces the last set

InputHealth[] inputs
string calibration_fault  # how the camera has moved against the LiDAR; empty if it has not
float64 reach             # m, how far the reference sees now
bool speed_known
float64 speed             # m/s over the ground
float64[2] field_of_view  # rad, right and left bearing in base_frame; 0, 0 if unknown
float64 detector_latency  # s from an image to its detections
float64 detector_period   # s between detection frames

string camera             # its image topic; in a log without images, its CameraInfo topic
string[] cameras          # every camera of the chain
bool has_images           # false in a log without images
ClassReach[] class_reach  # a class that is not listed has `reach`
float64 course            # rad in base_frame, the direction of travel: 0 forward or standing, pi in reverse
float64 missed_obstacle   # m to the nearest thing in the path that no detector holds; 0 if there is none

float64 curvature   # 1/m of the path, positive to the left
float64 free_path   # m from base_frame for which point clouds or a laser scan show the path to be free; 0 if unknown
float64 extinction  # 1/m of the air in this camera's view, measured against the LiDAR's depth; NaN if unknown
string place_frame  # the frame of `place`, or wgs84; empty if the place is unknown
float64[3] place    # of base_frame: x and y in m, or longitude and latitude in degrees; then its heading from x or east
string unassured    # why this reference gives figures but no range; empty if it can give one
uint32 ghosts       # false objects that the other sensors have newly refuted

# Cheap statistics of one camera frame.
std_msgs/Header header  # the image's
uint32 width
uint32 height
float64 brightness  # 0 to 1
float64 contrast
float64 sharpness
bool repeated       # the same picture as the frame before
bool blank          # nothing stands out from the noise, as behind a covered lens
string detector     # the detector on this camera: model and input size
string camera       # the image topic
float64 skylight    # 0 to 1, the level of the brightest part above the horizon
float64 veil        # 0 to 1, the level of the darkest things near the horizon, as a share of the skylight
float64 edge_height # 0 to 1, of the strongest edges near the horizon, as a share of the skylight
float64 edge_width  # pixels, of those edges
float64 noise       # grey levels
uint32 covered      # bit i is set if strip i of 32, from the left, looks covered in this frame
uint32 thumbnail_width
uint8[] thumbnail   # grey levels, row by row, which are held against the LiDAR's depth; may be empty

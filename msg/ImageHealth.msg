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

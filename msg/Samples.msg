# Samples as columns of equal length. A sample is one object in one frame; a miss has quality 0.
float64[] time        # s, the image's stamp
float64[] scored_at   # s, later than `time` when scored in hindsight
int64[] track         # one id per object
string[] class_name
float64[] distance    # m, along the ground from base_frame to the nearest point
float64[] iou
float64[] confidence
float64[] quality     # IoU times confidence
float64[] box         # four per sample: the reference box x1, y1, x2, y2 in source-image pixels
string[] camera       # the camera's image topic; in a log without images, its CameraInfo topic
float64[] bearing     # rad in base_frame, left positive; NaN where the reference has none
float64[] height      # m, of the object; 0 where unknown
bool[] evidence       # the object would have given samples had the camera never seen it; only such rows give a range

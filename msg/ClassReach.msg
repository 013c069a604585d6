# How far the reference could notice that the camera misses an object of one class.
string class_name
float64 distance  # m

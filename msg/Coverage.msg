# The assured range all around the vehicle. A bearing that no camera covers has range 0.
std_msgs/Header header  # the node's ROS time, and base_frame
Sector[] sectors        # for each class, from -pi to pi without a gap

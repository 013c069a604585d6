std_msgs/Header header
TrackedObject[] objects

<?xml version="1.0"?>
<package format="3">
  <name>autoware_control_msgs</name>
  <version>0.0.0</version>
  <description>The part of autoware_control_msgs that pcd_ros uses, for installations without ROS.</description>
  <maintainer email="maintainers@pcd-ros.example">The pcd_ros maintainers</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>

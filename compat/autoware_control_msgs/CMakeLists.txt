cmake_minimum_required(VERSION 3.20)
project(autoware_control_msgs)
set(message_dependencies builtin_interfaces)
include(../messages.cmake)

cmake_minimum_required(VERSION 3.20)
project(tier4_planning_msgs)
set(message_dependencies builtin_interfaces)
include(../messages.cmake)

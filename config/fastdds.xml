<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS with room for camera frames and point clouds: shared memory on one host, UDP between hosts.
  It matters most on the publisher, so set it for your sensor drivers too (docs/vehicle.md).
  With ROS_LOCALHOST_ONLY=1 use fastdds_localhost.xml: this one listens on every interface in spite of it.
-->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>pcd_shared_memory</transport_id>
      <type>SHM</type>
      <!-- Ten raw 1080p frames, each of which fits in one piece. -->
      <segment_size>67108864</segment_size>
      <maxMessageSize>8388608</maxMessageSize>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>pcd_udp</transport_id>
      <type>UDPv4</type>
      <!-- The kernel caps these at net.core.wmem_max and net.core.rmem_max. -->
      <sendBufferSize>16777216</sendBufferSize>
      <receiveBufferSize>16777216</receiveBufferSize>
      <!-- Processes that find each other on one host without multicast. Fast DDS stops at 4. -->
      <maxInitialPeersRange>32</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="pcd" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>pcd_shared_memory</transport_id>
        <transport_id>pcd_udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <discovery_config>
          <!-- A respawned node may have to wait this long to be found. Fast DDS takes 3 s. -->
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>

<?xml version="1.0" encoding="UTF-8"?>
<!--
  Cyclone DDS with room for camera frames and point clouds. Set it for your sensor drivers too (docs/vehicle.md).
  It names no interface and no peer, so ROS_LOCALHOST_ONLY and ROS_AUTOMATIC_DISCOVERY_RANGE hold as they are.
-->
<CycloneDDS xmlns="https://cdds.io/config">
  <Domain Id="any">
    <General>
      <!-- The largest UDP datagram: a 1080p frame takes 95 of these, and 423 of the default size. -->
      <MaxMessageSize>65500B</MaxMessageSize>
    </General>
    <Internal>
      <!-- Asked for, not required: the kernel caps it at net.core.rmem_max, and `min` would then stop the node. -->
      <SocketReceiveBufferSize max="64MiB"/>
      <!-- A reliable publisher may have a whole frame unacknowledged before it waits. -->
      <Watermarks>
        <WhcHigh>8MiB</WhcHigh>
      </Watermarks>
    </Internal>
  </Domain>
</CycloneDDS>

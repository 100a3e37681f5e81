<?xml version="1.0" encoding="UTF-8"?>
<!-- Receive by UDP into a buffer that holds a whole picture. By default, a camera on the same host
     writes through 512 KiB of shared memory, where best-effort frames overwrite themselves.
     fastdds_discovery.xml explains the announcements, and serves where no such buffer is granted. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_udp</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="behavior_pomdp" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <initialAnnouncements><count>30</count></initialAnnouncements>
        </discovery_config>
      </builtin>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
      <userTransports>
        <transport_id>large_udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>

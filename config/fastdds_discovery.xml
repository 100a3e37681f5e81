<?xml version="1.0" encoding="UTF-8"?>
<!-- A new Fast DDS process announces itself before it listens, so on one host it often misses the
     replies and must await the others' next announcement, which comes every 3 s. Announcing every
     0.1 s for the first 3 s lets processes that start together find each other at once. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="behavior_pomdp" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <initialAnnouncements><count>30</count></initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>

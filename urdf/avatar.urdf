<?xml version="1.0"?>
<!-- The upper body that stick_figure's joint_states move. It faces along x, with the hip at the
     origin. At zero the arms hang, and a positive angle turns them outwards. -->
<robot name="avatar">
  <material name="amber"><color rgba="1 0.75 0.3 1"/></material>

  <link name="torso">
    <visual>
      <origin xyz="0 0 0.29"/>
      <geometry><box size="0.16 0.32 0.58"/></geometry>
      <material name="amber"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.72"/>
      <geometry><sphere radius="0.11"/></geometry>
      <material name="amber"/>
    </visual>
  </link>

  <joint name="left_shoulder" type="revolute">
    <parent link="torso"/>
    <child link="left_upper_arm"/>
    <origin xyz="0 0.2 0.55"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.357" upper="3.927" effort="10" velocity="10"/>
  </joint>
  <link name="left_upper_arm">
    <visual>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.035" length="0.3"/></geometry>
      <material name="amber"/>
    </visual>
  </link>
  <joint name="left_elbow" type="revolute">
    <parent link="left_upper_arm"/>
    <child link="left_forearm"/>
    <origin xyz="0 0 -0.3"/>
    <axis xyz="1 0 0"/>
    <limit lower="-3.142" upper="3.142" effort="10" velocity="10"/>
  </joint>
  <link name="left_forearm">
    <visual>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.035" length="0.3"/></geometry>
      <material name="amber"/>
    </visual>
  </link>

  <joint name="right_shoulder" type="revolute">
    <parent link="torso"/>
    <child link="right_upper_arm"/>
    <origin xyz="0 -0.2 0.55"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-2.357" upper="3.927" effort="10" velocity="10"/>
  </joint>
  <link name="right_upper_arm">
    <visual>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.035" length="0.3"/></geometry>
      <material name="amber"/>
    </visual>
  </link>
  <joint name="right_elbow" type="revolute">
    <parent link="right_upper_arm"/>
    <child link="right_forearm"/>
    <origin xyz="0 0 -0.3"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-3.142" upper="3.142" effort="10" velocity="10"/>
  </joint>
  <link name="right_forearm">
    <visual>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.035" length="0.3"/></geometry>
      <material name="amber"/>
    </visual>
  </link>
</robot>

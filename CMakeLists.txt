# colcon builds this file directly, and pip builds it through setup.py.
cmake_minimum_required(VERSION 3.20)
project(behavior_pomdp)

# Modules of behavior_pomdp that have a `main`. Each becomes an executable, named after its last part.
set(NODES
  nodes.bag_player
  nodes.belief_updater
  nodes.blob_tracker
  nodes.camera_tracker
  nodes.display_recognizer
  nodes.keypoint_tracker
  nodes.markers
  nodes.policy_executor
  nodes.reactor
  nodes.sim_operator
  nodes.stick_figure
  nodes.track_recorder
  nodes.watchdog
  sim.gazebo.sim_bridge
)
set(MESSAGE_DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
foreach(dependency IN LISTS MESSAGE_DEPENDENCIES)
  find_package(${dependency} REQUIRED)
endforeach()

# The ROS wheels export include folders of the machine that built them, which CMake refuses.
get_directory_property(imported_targets IMPORTED_TARGETS)
list(FILTER imported_targets INCLUDE REGEX "__rosidl_generator_py$")
foreach(target IN LISTS imported_targets)
  set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${MESSAGE_DEPENDENCIES})
# CMake also refuses to export the headers of a Python that lies in the checkout, as .sim's does.
set_target_properties(${PROJECT_NAME}__rosidl_generator_py PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

# The generator has installed a Python package of this name, and ament refuses a second one.
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}"
  PATTERN "__pycache__" EXCLUDE)

foreach(folder config launch rviz urdf worlds)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}")
    install(DIRECTORY ${folder} DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)
  endif()
endforeach()

# The body front end's networks are fetched once, and installed beside the other shared files.
set(WEIGHTS_DIR "${PROJECT_BINARY_DIR}/weights" CACHE PATH "Where the networks' files are kept")
execute_process(COMMAND "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/cmake/fetch_weights.py"
  "${WEIGHTS_DIR}" COMMAND_ERROR_IS_FATAL ANY)
install(DIRECTORY "${WEIGHTS_DIR}/" DESTINATION share/${PROJECT_NAME}/weights)

set(SCRIPT_INTERPRETER "${Python3_EXECUTABLE}" CACHE STRING "What follows #! in the executables")
function(install_executable name module)
  set(script "${PROJECT_BINARY_DIR}/executables/${name}")
  configure_file(cmake/executable.py.in "${script}" @ONLY FILE_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  foreach(destination IN LISTS ARGN)
    install(PROGRAMS "${script}" DESTINATION ${destination})
  endforeach()
endfunction()

install_executable(behavior-pomdp cli.main bin lib/${PROJECT_NAME})
foreach(module IN LISTS NODES)
  string(REGEX REPLACE ".*\\." "" name ${module})
  install_executable(${name} ${module} lib/${PROJECT_NAME})
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()

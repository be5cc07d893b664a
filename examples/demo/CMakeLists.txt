add_executable(polyops_demo main.cc)
target_link_libraries(polyops_demo PRIVATE polyisa::polyops)

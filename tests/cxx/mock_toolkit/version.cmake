set_cann_package(asc-devkit VERSION "9.1.0")

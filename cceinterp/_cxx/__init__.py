"""The C++ front end. A source is built for the host, and runs in a child process whose calls the machine serves.

compiler -> dialect -> (clang, with header) -> ir, debug_info -> instrument -> (clang, with runtime.c): build, cache
module -> signature -> server, which talks to a child process and decodes with wire and conversions
"""

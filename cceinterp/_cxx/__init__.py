"""The C++ front end. A source is built for the host, and runs in a child process whose calls the machine serves.

compiling -> module -> build (dialect, clang, instrument), for device code; run serves it, and library adds Ascend C's
whole_program -> hostpass, for a program's own main; runtime serves its ACL calls
"""

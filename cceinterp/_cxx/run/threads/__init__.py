"""The interpreter's side of SIMT: native/threads.c runs the threads, and this package ties them to the machine."""

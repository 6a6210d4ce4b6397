"""The C++ front end."""

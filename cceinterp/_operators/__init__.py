"""Operator projects: a host side that works out shapes and a tiling, and a kernel that reads them.

operator -> arguments (a call, matched to the definition), host (builds and asks op_host/), kernel (builds op_kernel/)
"""

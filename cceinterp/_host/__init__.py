"""What `ci.` offers a program: kernels, their arguments, options and progress."""

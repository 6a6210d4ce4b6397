#include <torch/not_installed.h>

#pragma once
#include "../../kernel_operator.h"

constexpr int FROM_LINKED_HEADER = 5;

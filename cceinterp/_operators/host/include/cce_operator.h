// Comes before every source of an operator's host side, so that they all share one precompiled header.
#pragma once
#include <algorithm>
#include <array>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <queue>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <math.h>
#include <stdlib.h>

#include <dlog_pub.h>
#include <graph/tensor.h>
#include <platform/platform_info.h>
#include <register/tilingdata_base.h>
#if __has_include(<tiling/platform/platform_ascendc.h>)
#include <tiling/platform/platform_ascendc.h>
#endif

#include "cce_notes.h"
#include "cce_graph.h"
#include "cce_tensors.h"
#include "cce_contexts.h"
#include "cce_definition.h"
#include "cce_registry.h"

// Stands in for the system log's number for operators. dlog_pub.h has the rest.
#pragma once

enum { OP = 63 };

// Stands in for an operator's prototype in a graph, which only repeats its OpDef.
#pragma once

namespace __cce_op {

struct Prototype {
    Prototype said() const { return {}; }
};

}  // namespace __cce_op

#define REG_OP(type) static const auto __CCE_UNIQUE = __cce_op::Prototype()
#define INPUT(...) said()
#define OPTIONAL_INPUT(...) said()
#define DYNAMIC_INPUT(...) said()
#define OUTPUT(...) said()
#define DYNAMIC_OUTPUT(...) said()
#define ATTR(...) said()
#define REQUIRED_ATTR(...) said()
#define DATATYPE(...) said()
#define OP_END_FACTORY_REG(type) said();

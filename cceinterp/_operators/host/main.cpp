// The main of an operator's host side: it gives the definition, and then runs one function for each request.
// session.py is the other end.
#include <signal.h>
#include <stdarg.h>
#include <sys/time.h>

extern "C" const char *__cce_ask(const char *name, const void *bytes, uint64_t size);  // runtime/host.cpp

namespace __cce_op {
namespace {

// Made on first use, since the project's globals register things before main.
struct Registry {
    std::string notes = "[]", layouts = "[]";
    int parts = 0;
    std::vector<void (*)()> definitions;
    std::map<std::string, Functions> functions;
    std::map<std::string, Layout> layout_by_key;
};

Registry &registry() {
    static Registry only;
    return only;
}

const char *ask(const char *name, const std::string &text = "") { return __cce_ask(name, text.data(), text.size()); }

std::string list(std::initializer_list<std::string> items) {
    std::string all = "[]";
    for (const std::string &item : items) append(all, item);
    return all;
}

// A request is a row of words. A run of bytes is its length and then itself, padded to whole words.
struct Request {
    const int64_t *next;

    int64_t word() { return *next++; }

    const char *bytes() {
        const int64_t size = word(), *start = next;
        next += (size + 7) / 8;
        return size ? (const char *)start : nullptr;
    }

    void read(Tensors &tensors) {
        for (int64_t left = word(); left--;) {
            tensors.defined.push_back({tensors.present.size(), (size_t)word()});
            for (size_t n = 0; n < tensors.defined.back().count_; n++) {
                gert::Tensor &tensor = tensors.present.emplace_back();
                tensor.dtype_ = ge::DataType(word());
                tensor.format_.format = ge::Format(word());
                for (int64_t rank = word(); rank--;) shape(&tensor)->AppendDim(word());
                tensor.shape_.MutableStorageShape() = *shape(&tensor);
                tensor.data_ = bytes();
            }
        }
    }

    void read(gert::ComputeNodeInfo &node) {
        node.type_ = bytes();
        read(node.inputs_);
        read(node.outputs_);
        for (int64_t left = word(); left--;) node.attrs_.values_.push_back(bytes());
    }
};

template <class Context> std::unique_ptr<Context> context_for(const gert::ComputeNodeInfo &node) {
    auto context = std::make_unique<Context>();
    static_cast<gert::ComputeNodeInfo &>(*context) = node;
    return context;
}

template <class Context> std::string infer(ge::graphStatus (*function)(Context *), const gert::ComputeNodeInfo &node) {
    if (!function) return "null";
    const auto context = context_for<Context>(node);
    const ge::graphStatus status = function(context.get());
    std::string outputs = "[]";
    for (const gert::Tensor &tensor : context->outputs_.present) {
        std::string dims = "[]";
        const gert::Shape &shape = tensor.GetOriginShape();
        for (size_t n = 0; n < shape.GetDimNum() && n <= shape.kMaxDimNum; n++) append(dims, json(shape.GetDim(n)));
        append(outputs, list({json(tensor.dtype_), dims}));
    }
    return list({json(status), outputs});
}

std::string tile(Functions &functions, const gert::ComputeNodeInfo &node) {
    if (!functions.tiling) return "null";
    fe::PlatFormInfos platform;
    std::unique_ptr<gert::TilingContext> context = context_for<gert::TilingContext>(node);
    if (functions.new_compile_info) {
        functions.compile_info = functions.compile_info ? functions.compile_info : functions.new_compile_info();
        const auto parsing = context_for<gert::TilingParseContext>(node);
        parsing->platform_ = &platform, parsing->compile_info_ = functions.compile_info;
        if (const auto status = functions.parse ? functions.parse(parsing.get()) : 0) return list({json(status)});
    }
    context->platform_ = &platform, context->compile_info_ = functions.compile_info;
    if (const ge::graphStatus status = functions.tiling(context.get())) return list({json(status)});

    Layout layout = context->layout_;
    for (const std::string &key : {node.type_ + ("_" + json(context->key_)), std::string(node.type_)})
        if (!layout.show && registry().layout_by_key.count(key)) layout = registry().layout_by_key[key];
    const gert::TilingData &data = context->data_;
    ask("data", std::string((const char *)data.GetData(), std::min(data.GetDataSize(), data.GetCapacity())));
    return list({"0", json(context->key_), json(context->blocks_), json(context->workspaces_[0]),
                 json(data.GetDataSize()), layout.show ? layout.show(data.GetData()) : "null"});
}

// Waiting counts for a tenth, so that a busy computer is not taken for a loop.
void allow(int64_t milliseconds) {
    const itimerval working = {{}, {milliseconds / 1000, milliseconds % 1000 * 1000}};
    const itimerval waiting = {{}, {milliseconds / 100, milliseconds % 100 * 10000}};
    setitimer(ITIMER_PROF, &working, nullptr);
    setitimer(ITIMER_REAL, &waiting, nullptr);
}

std::string serve(Request request) {
    enum Step { SHAPES, DTYPES, TILING };  // as in session.py
    const int64_t step = request.word();
    allow(request.word());
    gert::ComputeNodeInfo node;
    request.read(node);
    Functions &functions = functions_of(node.type_);
    if (step == TILING) return tile(functions, node);
    return step == SHAPES ? infer(functions.infer_shape, node) : infer(functions.infer_dtype, node);
}

__attribute__((constructor(102))) void limit_time() {
    for (int timer : {SIGPROF, SIGALRM}) signal(timer, [](int) { ask("overtime"); });
    allow(10000);
}

}  // namespace

int new_part() { return ++registry().parts; }

int note(int part, const char *method, const std::string &first, const std::string &second) {
    const int made = new_part();
    append(registry().notes, list({json(part), quoted(method), first, second, json(made)}));
    return made;
}

int later(void (*define)()) { return registry().definitions.push_back(define), 0; }

Functions &functions_of(const char *type) { return registry().functions[type]; }

int register_layout(const char *key, const char *name, Layout layout) {
    if (!registry().layout_by_key.emplace(key, layout).second) return 0;
    const std::vector<char> zeros(layout.size + 1);
    append(registry().layouts, list({quoted(key), quoted(name), json(layout.size), layout.show(zeros.data())}));
    return 0;
}

void failing() { ask("failing"); }

void log_error(const char *format, ...) {
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    ask("log", text);
}

std::string quoted(const char *text) {
    std::string all = "\"";
    for (; text && *text; text++) all += *text == '"' || *text == '\\' ? std::string{'\\', *text} : std::string{*text};
    return all + '"';
}

std::string number(int64_t value) { return std::to_string(value); }

std::string number(uint64_t value) { return std::to_string(value); }

std::string number(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.17e", value);
    return std::isfinite(value) ? text : std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
}

void append(std::string &list, const std::string &item) { list.insert(list.size() - 1, list.size() > 2 ? ", " + item : item); }

void Fields::begin(const char *type, const char *name) {
    text += (text.back() == '[' ? "[" : ",[") + quoted(name) + "," + quoted(type) + ",";
    named = true;
}

void Fields::add(const char *type, const char *name, const std::string &value) {
    begin(type, name);
    text += value + "]";
    named = false;
}

void Fields::punctuate(const char *format) {
    if (strchr(format, '{')) {
        text += named || open.empty() ? "{\"fields\": [" : "";
        open.push_back(named);
        named = false;
    } else if (strchr(format, '}')) {
        text += open.back() ? "]}]" : open.size() == 1 ? "]}" : "";
        open.pop_back();
    }
}

gert::Tensor *Tensors::at(size_t index) const { return index < present.size() ? (gert::Tensor *)&present[index] : nullptr; }

gert::Tensor *Tensors::at(size_t index, size_t item) const {
    return info(index) && item < defined[index].count_ ? at(defined[index].start_ + item) : nullptr;
}

const gert::AnchorInstanceInfo *Tensors::info(size_t index) const { return index < defined.size() ? &defined[index] : nullptr; }

}  // namespace __cce_op

const char *ge::GetFormatName(Format format) { return __cce_op::ask("format", __cce_op::json(format)); }

std::string ge::TypeUtils::DataTypeToSerialString(DataType type) { return __cce_op::ask("dtype", __cce_op::json(type)); }

int main() {
    using namespace __cce_op;
    for (const auto define : registry().definitions) define();
    for (std::string result = list({registry().notes, registry().layouts});;) {
        allow(0);
        result = serve({(const int64_t *)ask("result", result)});
    }
}

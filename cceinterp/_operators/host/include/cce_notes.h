// How the stand-ins tell the interpreter of things: as JSON, through functions that main.cpp defines.
#pragma once

namespace __cce_op {

// A part of a definition is only a number. definition.py replays the calls that were made on it.
int new_part();
int note(int part, const char *method, const std::string &first = "null", const std::string &second = "null");

// These report the caller's line too.
void failing();
void log_error(const char *format, ...);

std::string quoted(const char *text);
std::string number(double value);
std::string number(int64_t value);
std::string number(uint64_t value);
void append(std::string &list, const std::string &item);

template <class T> std::string json(const T &value);
template <class T> std::string json(const std::vector<T> &items);

template <class T, class Items> std::string json_list(const Items &items) {
    std::string list = "[]";
    for (const T &item : items) append(list, json(item));
    return list;
}

template <class T> std::string json(const std::vector<T> &items) { return json_list<T>(items); }

// Hears __builtin_dump_struct, and writes {"fields": [[name, type, value], ...]}.
struct Fields {
    std::string text;
    std::vector<bool> open;  // for each struct that has begun, whether it is a field rather than a base
    bool named = false;

    void begin(const char *type, const char *name);
    void punctuate(const char *format);
    void add(const char *type, const char *name, const std::string &value);

    void operator()(const char *format, const char * = "", const char * = "") { punctuate(format); }
    void operator()(const char *, const char *, const char *type, const char *name) { begin(type, name); }
    template <class T> void operator()(const char *format, const char *, const char *type, const char *name, const T &value) {
        if constexpr (std::is_pointer<T>::value) {  // it gives the address of a field that it cannot print
            if constexpr (std::is_object<std::remove_pointer_t<T>>::value) {
                if (strchr(format, '*')) return add(type, name, json(*value));
            }
        }
        add(type, name, json(value));
    }
    template <class Width, class T>
    void operator()(const char *, const char *, const char *type, const char *name, Width, T bits) { add(type, name, json(bits)); }
};

template <class T, class = void> constexpr bool from_macros = false;
template <class T> constexpr bool from_macros<T, std::void_t<decltype(&T::SaveToBuffer)>> = true;

template <class T> std::string json(const T &value) {
    if constexpr (std::is_same<T, bool>::value) return value ? "true" : "false";
    else if constexpr (std::is_floating_point<T>::value) return number((double)value);
    else if constexpr (std::is_signed<T>::value || std::is_enum<T>::value) return number((int64_t)value);
    else if constexpr (std::is_integral<T>::value || std::is_pointer<T>::value) return number((uint64_t)value);
    else if constexpr (std::is_array<T>::value) return json_list<std::remove_extent_t<T>>(value);
    else if constexpr (std::is_class<T>::value || std::is_union<T>::value) {
        Fields fields;
        __builtin_dump_struct(&value, fields);
        return from_macros<T> ? fields.text.insert(1, "\"macros\": true, ") : fields.text;
    } else return "null";
}

// A struct of tiling data.
struct Layout {
    size_t size;
    std::string (*show)(const void *bytes);
};

template <class T> Layout layout_of() {
    return {std::is_empty<T>::value ? 0 : sizeof(T), [](const void *bytes) { return json(*(const T *)bytes); }};
}

}  // namespace __cce_op

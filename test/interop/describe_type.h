// Spells out a type as far as the ABI goes, so that two headers' types can be compared as text.
#pragma once

#include <string>
#include <type_traits>
#include <typeinfo>

template <class T>
std::string describe();

template <class Result, class... Parameters>
std::string describe_function(Result (* /*type*/)(Parameters...)) {
    return describe<Result>() + "(" + ((describe<Parameters>() + ",") + ... + "") + ")";
}

template <class T>
std::string describe() {
    if constexpr (std::is_const_v<T>)
        return "const " + describe<std::remove_const_t<T>>();
    else if constexpr (std::is_pointer_v<T>)
        return describe<std::remove_pointer_t<T>>() + "*";
    else if constexpr (std::is_function_v<T>)
        return describe_function(static_cast<T *>(nullptr));
    else if constexpr (!std::is_enum_v<T>)
        return typeid(T *).name();              // a handle's struct is incomplete
    else if constexpr (sizeof(T) > sizeof(int)) // C11 has no enum so wide
        return describe<std::underlying_type_t<T>>();
    else
        return std::string("enum ") + typeid(T).name();
}

// Compiles the .cu file KERNEL_SOURCE for the host and registers the entry
// points that KERNEL_NAMES lists.

#include <utility>

#include "kernel_language.h"

namespace {
#include KERNEL_SOURCE

template <typename... Params, size_t... I>
void call(void (*function)(Params...), void *const *params, std::index_sequence<I...>)
{
    function(*static_cast<Params *>(params[I])...);
}

template <auto function, typename... Params>
bool add(const char *name, void (*)(Params...))
{
    static Kernel kernel = {
        nullptr, name,
        [](void *const *params) { call(function, params, std::index_sequence_for<Params...>()); },
        sizeof...(Params), { sizeof(Params)... },
    };

    sim_register_kernel(&kernel);
    return true;
}

#define KERNEL(name) add<name>(#name, name),
const bool registered[] = {
#include KERNEL_NAMES
};
} // namespace

// The part of the CUDA language that the shipped kernels use, in host C++.

#ifndef CUDASIM_KERNEL_LANGUAGE_H
#define CUDASIM_KERNEL_LANGUAGE_H

#include "kernel.h"

#define __CUDACC__
#define __global__
#define __device__
#define __align__(n) __attribute__((aligned(n)))

template <typename T> struct alignas(2 * sizeof(T)) Vector2 { T x, y; };
template <typename T> struct alignas(4 * sizeof(T)) Vector4 { T x, y, z, w; };

#define VECTORS(name, T)                                                                    \
    typedef Vector2<T> name##2;                                                             \
    typedef Vector4<T> name##4;                                                             \
    inline name##2 make_##name##2(T x, T y)           { return { x, y }; }                  \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return { x, y, z, w }; }

VECTORS(int, int)

#endif // CUDASIM_KERNEL_LANGUAGE_H

/* Operations that work out each lane by itself, in loops that the compiler vectorises. */

#ifndef CUDASIM_PTX_LANES_H
#define CUDASIM_PTX_LANES_H

#include "kernel.h"

/* The choice is made at run time, since the tests also run this on an emulated processor. */
#if defined(__x86_64__) && defined(__ELF__) && __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

#define FOR_EACH_LANE(i) for (int i = 0; i < LANES; i++)

typedef struct Operation {
    const char *name;
    /**
     * The result, then the inputs: T is the operation's type and W one of twice its width.
     * p is a predicate, and u, U, h, f and F are u32, u64, f16, f32 and f64.
     */
    const char *operands;
    Compute *compute[NB_TYPES];
} Operation;

/* Each ends with an empty row. Instructions have the names that PTX gives them. */
extern const Operation ptx_integer_instructions[], ptx_bit_instructions[], ptx_float_instructions[];
extern const Operation ptx_conversions[], ptx_comparisons[];

/** @return NULL unless PTX has that instruction for the type */
const Operation *ptx_find_instruction(const char *name, Type type);
/** Like ptx_find_instruction(), but it also finds the parts that others are made of. */
const Operation *ptx_find_operation(const char *name, Type type);
Type             ptx_operand_type(const Operation *operation, int index, Type type);

/* Each type, and the cell of a register that holds it. */
typedef uint8_t  u8;  typedef uint32_t cell_u8;
typedef int8_t   s8;  typedef int32_t  cell_s8;
typedef uint16_t u16; typedef uint32_t cell_u16;
typedef int16_t  s16; typedef int32_t  cell_s16;
typedef uint32_t u32; typedef uint32_t cell_u32;
typedef int32_t  s32; typedef int32_t  cell_s32;
typedef uint64_t u64; typedef uint64_t cell_u64;
typedef int64_t  s64; typedef int64_t  cell_s64;
typedef float    f32; typedef float    cell_f32;
typedef double   f64; typedef double   cell_f64;

#define BITS(value)  (8 * (u32)sizeof(value))
#define TRUTH(value) ((value) ? UINT32_MAX : 0)
#define MIN(a, b)    ((a) < (b) ? (a) : (b))
#define MAX(a, b)    ((a) > (b) ? (a) : (b))

/** Define a Compute whose result, of type D, is an expression of a, b, c and e. */
#define LANEWISE(name, D, A, B, C, expression)                                           \
    static VECTORISED void name(void *out, const void *in_a, const void *in_b,           \
                                const void *in_c, const void *in_e)                      \
    {                                                                                    \
        _Pragma("GCC ivdep")                                                             \
        FOR_EACH_LANE(i) {                                                               \
            __attribute__((unused)) const A   a = ((const cell_##A *)in_a)[i];           \
            __attribute__((unused)) const B   b = ((const cell_##B *)in_b)[i];           \
            __attribute__((unused)) const C   c = ((const cell_##C *)in_c)[i];           \
            __attribute__((unused)) const u32 e = ((const cell_u32 *)in_e)[i];           \
                                                                                         \
            ((cell_##D *)out)[i] = (D)(expression);                                      \
        }                                                                                \
    }

/** Define name_T, all of whose operands have the type T. */
#define PLAIN(T, name, expression) LANEWISE(name##_##T, T, T, T, T, expression)
/** Likewise, but it gives a predicate. */
#define TEST(T, name, expression)  LANEWISE(name##_##T, u32, T, T, T, TRUTH(expression))

/* Apply a macro such as PLAIN to several types. */
#define FOR_WORDS(define, ...)    define(u32, __VA_ARGS__) define(u64, __VA_ARGS__)
#define FOR_UNSIGNED(define, ...) define(u16, __VA_ARGS__) FOR_WORDS(define, __VA_ARGS__)
#define FOR_SIGNED(define, ...) \
    define(s16, __VA_ARGS__) define(s32, __VA_ARGS__) define(s64, __VA_ARGS__)
#define FOR_INTEGERS(define, ...) FOR_UNSIGNED(define, __VA_ARGS__) FOR_SIGNED(define, __VA_ARGS__)
#define FOR_FLOATS(define, ...)   define(f32, __VA_ARGS__) define(f64, __VA_ARGS__)

/* The functions for a row of a table. ANY_SIGN is for what FOR_WORDS has defined. */
#define WORDS(name)    [U32] = name##_u32, [U64] = name##_u64
#define UNSIGNED(name) [U16] = name##_u16, WORDS(name)
#define SIGNED(name)   [S16] = name##_s16, [S32] = name##_s32, [S64] = name##_s64
#define INTEGERS(name) UNSIGNED(name), SIGNED(name)
#define FLOATS(name)   [F32] = name##_f32, [F64] = name##_f64
#define ANY_SIGN(name) \
    [U16] = name##_u32, [S16] = name##_u32, [S32] = name##_u32, [S64] = name##_u64, WORDS(name)

#endif /* CUDASIM_PTX_LANES_H */

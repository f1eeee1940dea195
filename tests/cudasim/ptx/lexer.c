/* Cuts PTX into tokens. */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lexer.h"

void ptx_refuse(const Lexer *lexer, const char *format, ...)
{
    char reason[512];
    va_list args;

    va_start(args, format);
    vsnprintf(reason, sizeof(reason), format, args);
    va_end(args);
    sim_fault("line %d of the PTX: %s", lexer->line, reason);
}

static int is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static int is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) ||
           c == '_' || c == '$' || c == '%' || c == '.';
}

static const char *skip_blanks(const char *p, int *line)
{
    for (;;) {
        if (*p == ' ' || *p == '\t' || *p == '\r' || *p == '\n') {
            *line += *p++ == '\n';
        } else if (p[0] == '/' && p[1] == '/') {
            p += strcspn(p, "\n");
        } else if (p[0] == '/' && p[1] == '*') {
            for (p += 2; *p && strncmp(p, "*/", 2); p++)
                *line += *p == '\n';
            p += *p ? 2 : 0;
        } else {
            return p;
        }
    }
}

Token ptx_next(Lexer *lexer)
{
    const Token token = lexer->token;
    const char *start = skip_blanks(token.text + token.length, &lexer->line), *end = start;

    if (*start == '"')
        end = start + 1 + strcspn(start + 1, "\"");
    else
        while (is_in_word(*end))
            end++;
    if (*end && (end == start || *start == '"'))
        end++;
    lexer->token = (Token){ start, end - start };
    return token;
}

Lexer ptx_start_lexer(const char *text)
{
    Lexer lexer = { { text, 0 }, 1 };

    ptx_next(&lexer);
    return lexer;
}

int ptx_accept(Lexer *lexer, const char *text)
{
    if (!token_is(lexer->token, text))
        return 0;
    ptx_next(lexer);
    return 1;
}

void ptx_expect(Lexer *lexer, const char *text)
{
    if (!ptx_accept(lexer, text))
        ptx_refuse(lexer, "expected '%s' before '%.*s'", text, SPELL(lexer->token));
}

void ptx_skip_past(Lexer *lexer, const char *text)
{
    while (lexer->token.length && !token_is(lexer->token, text))
        ptx_next(lexer);
    ptx_expect(lexer, text);
}

/* Nearly all of a module is only ever skipped, so this makes no tokens. */
void ptx_skip_braces(Lexer *lexer)
{
    const char *p = lexer->token.text + 1;

    for (int depth = 1; depth;) {
        const char *after;

        p += strcspn(p, "{}/\n");
        if (!*p)
            ptx_refuse(lexer, "a '{' is not closed");
        depth += (*p == '{') - (*p == '}');
        lexer->line += *p == '\n';
        after = *p == '/' ? skip_blanks(p, &lexer->line) : p;
        p     = after > p ? after : p + 1;
    }
    lexer->token = (Token){ p, 0 };
    ptx_next(lexer);
}

int ptx_at_number(const Lexer *lexer)
{
    return is_digit(*lexer->token.text) || *lexer->token.text == '-';
}

typedef union Bits {
    uint64_t u64;
    uint32_t u32;
    double f64;
    float f32;
} Bits;

static uint64_t bits_of_real(double value, Type type)
{
    const Bits wide = { .f64 = value }, narrow = { .f32 = value };

    return is_wide(type) ? wide.u64 : narrow.u32;
}

uint64_t ptx_number(Lexer *lexer, Type type)
{
    const int sign = ptx_accept(lexer, "-") ? -1 : 1;
    const char *text = lexer->token.text;
    const char prefix = text[0] == '0' ? text[1] | 0x20 : 0;
    uint64_t bits;
    char *end;

    if (prefix == 'f') {
        bits = strtoull(text + 2, &end, 16);
        if (sign < 0 || is_wide(type))
            bits = bits_of_real(sign * (Bits){ .u32 = bits }.f32, type);
    } else if (prefix == 'd') {
        bits = strtoull(text + 2, &end, 16);
        if (sign < 0 || !is_wide(type))
            bits = bits_of_real(sign * (Bits){ .u64 = bits }.f64, type);
    } else if (is_float(type)) {
        bits = bits_of_real(sign * strtod(text, &end), type);
    } else {
        bits = sign * (prefix == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0));
        end += *end == 'U';
    }
    if (!is_digit(*text) || is_in_word(*end))
        ptx_refuse(lexer, "'%.*s' is not a number", SPELL(lexer->token));
    lexer->token.length = end - text;
    ptx_next(lexer);
    return type == PRED && bits ? UINT32_MAX : bits;
}

int ptx_type_named(Token name)
{
    static const struct {
        const char *name;
        Type type;
    } types[] = {
        { "s32", S32 }, { "u32", U32 }, { "b32", U32 }, { "f32", F32 },
        { "s64", S64 }, { "u64", U64 }, { "b64", U64 }, { "f64", F64 },
        { "s16", S16 }, { "u16", U16 }, { "b16", U16 }, { "f16", F16 },
        { "s8",  S8  }, { "u8",  U8  }, { "b8",  U8  }, { "pred", PRED },
    };

    for (size_t i = 0; i < SIM_COUNT(types); i++)
        if (token_is(name, types[i].name))
            return types[i].type;
    return -1;
}

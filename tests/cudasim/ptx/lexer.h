/* Cuts PTX into tokens. */

#ifndef CUDASIM_PTX_LEXER_H
#define CUDASIM_PTX_LEXER_H

#include <string.h>

#include "kernel.h"

/** A name with its dots, a number, a string or one other character. Empty at the text's end. */
typedef struct Token {
    const char *text;
    int length;
} Token;

/** For "%.*s". */
#define SPELL(token) (token).length, (token).text

typedef struct Lexer {
    Token token; /**< the next one */
    int line;
} Lexer;

static inline int same_token(Token a, Token b)
{
    return a.length == b.length && !memcmp(a.text, b.text, a.length);
}

static inline int token_is(Token token, const char *text)
{
    return *token.text == *text && same_token(token, (Token){ text, strlen(text) });
}

void ptx_refuse(const Lexer *lexer, const char *format, ...)
    __attribute__((noreturn)) __attribute__((format(gnu_printf, 2, 3)));

Lexer ptx_start_lexer(const char *text);
Token ptx_next(Lexer *lexer);
/** Pass the next token if it is this one. */
int   ptx_accept(Lexer *lexer, const char *text);
void  ptx_expect(Lexer *lexer, const char *text);
/** Pass all tokens up to and including this one. */
void  ptx_skip_past(Lexer *lexer, const char *text);
/** Pass a "{" and all up to its "}". */
void  ptx_skip_braces(Lexer *lexer);

int      ptx_at_number(const Lexer *lexer);
/** Read a number and give its bits as a value of that type. */
uint64_t ptx_number(Lexer *lexer, Type type);

/** @return the type of that name, which has no dot, or -1 */
int ptx_type_named(Token name);

#endif /* CUDASIM_PTX_LEXER_H */

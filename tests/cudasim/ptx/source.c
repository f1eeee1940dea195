/* A module's text, and what it declares outside its functions. */

#include <stdlib.h>

#include "source.h"

Space ptx_space_named(Token directive)
{
    static const char *const names[] = {
        [GLOBAL] = ".global", [CONSTANT] = ".const", [SHARED] = ".shared",
        [LOCAL]  = ".local",  [PARAM]    = ".param",
    };

    for (Space space = GLOBAL; space <= PARAM; space++)
        if (token_is(directive, names[space]))
            return space;
    return GENERIC;
}

Variable ptx_read_variable(Lexer *lexer)
{
    Variable variable = { .space = ptx_space_named(ptx_next(lexer)) };
    int type;

    if (ptx_accept(lexer, ".align"))
        variable.alignment = ptx_number(lexer, U32);
    type = ptx_type_named((Token){ lexer->token.text + 1, lexer->token.length - 1 });
    if (!variable.space || type <= PRED)
        ptx_refuse(lexer, "a variable of type '%.*s' is not modelled", SPELL(lexer->token));
    ptx_next(lexer);
    variable.type = type;
    variable.size = type_bits(type) / 8;
    if (!variable.alignment)
        variable.alignment = variable.size;

    /* These say what a pointer points to. */
    if (ptx_accept(lexer, ".ptr")) {
        if (ptx_space_named(lexer->token))
            ptx_next(lexer);
        if (ptx_accept(lexer, ".align"))
            ptx_number(lexer, U32);
    }

    variable.name = ptx_next(lexer);
    while (ptx_accept(lexer, "[")) {
        variable.size *= ptx_at_number(lexer) ? ptx_number(lexer, U32) : 0;
        ptx_expect(lexer, "]");
    }
    return variable;
}

static void read_values(Lexer *lexer, const Variable *variable)
{
    const size_t size = type_bits(variable->type) / 8;
    const int is_list = ptx_accept(lexer, "{");
    size_t offset = 0;

    do {
        const uint64_t value = ptx_number(lexer, variable->type);

        if (offset + size > variable->size)
            ptx_refuse(lexer, "%.*s has too many values", SPELL(variable->name));
        memcpy(variable->memory + offset, &value, size);
        offset += size;
    } while (is_list && ptx_accept(lexer, ","));
    if (is_list)
        ptx_expect(lexer, "}");
}

static void add_variable(Source *source, Lexer *lexer)
{
    Variable variable = ptx_read_variable(lexer);

    if (variable.space != SHARED) {
        variable.memory = sim_alloc_aligned(variable.size, variable.alignment);
        memset(variable.memory, 0, variable.size);
        if (ptx_accept(lexer, "="))
            read_values(lexer, &variable);
    }
    ptx_expect(lexer, ";");
    *APPEND(source->variables) = variable;
}

static void add_function(Source *source, Lexer *lexer)
{
    Function function = { .first_line = lexer->line };

    function.is_kernel = token_is(ptx_next(lexer), ".entry");
    function.header    = *lexer;
    if (ptx_accept(lexer, "("))
        ptx_skip_past(lexer, ")");
    function.name = ptx_next(lexer);

    while (lexer->token.length && !token_is(lexer->token, "{")) {
        if (ptx_accept(lexer, ".pragma"))
            ptx_skip_past(lexer, ";");
        else if (token_is(ptx_next(lexer), ";"))
            return; /* only a declaration */
    }
    if (!lexer->token.length)
        ptx_refuse(lexer, "%.*s has no body", SPELL(function.name));
    ptx_skip_braces(lexer);
    function.last_line = lexer->line - !!lexer->token.length;
    *APPEND(source->functions) = function;
}

Source *ptx_open_source(const char *text)
{
    Source *source = sim_alloc(sizeof(*source));
    Lexer lexer;

    source->text = strcpy(sim_alloc(strlen(text) + 1), text);
    for (lexer = ptx_start_lexer(source->text); lexer.token.length;) {
        if (token_is(lexer.token, ".entry") || token_is(lexer.token, ".func"))
            add_function(source, &lexer);
        else if (ptx_space_named(lexer.token))
            add_variable(source, &lexer);
        else if (token_is(ptx_next(&lexer), ".address_size"))
            ptx_expect(&lexer, "64");
    }
    return source;
}

void ptx_close_source(Source *source)
{
    for (int i = 0; i < source->variables.count; i++)
        host_free_aligned(source->variables.items[i].memory);
    free(source->variables.items);
    free(source->functions.items);
    free(source->text);
    free(source);
}

const Function *ptx_find_function(const Source *source, Token name)
{
    for (int i = 0; i < source->functions.count; i++)
        if (same_token(source->functions.items[i].name, name))
            return &source->functions.items[i];
    return NULL;
}

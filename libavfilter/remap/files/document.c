/*
 * This file is part of FFmpeg.
 *
 * FFmpeg is free software; you can redistribute it and/or
 * modify it under the terms of the GNU Lesser General Public
 * License as published by the Free Software Foundation; either
 * version 2.1 of the License, or (at your option) any later version.
 *
 * FFmpeg is distributed in the hope that it will be useful,
 * but WITHOUT ANY WARRANTY; without even the implied warranty of
 * MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
 * Lesser General Public License for more details.
 *
 * You should have received a copy of the GNU Lesser General Public
 * License along with FFmpeg; if not, write to the Free Software
 * Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
 */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "config.h"

#if CONFIG_LIBXML2
#include <libxml/parser.h>
#endif
#if CONFIG_LIBYAML
#include <yaml.h>
#endif

#include "libavutil/attributes.h"
#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/macros.h"
#include "libavutil/mem.h"

#include "document.h"
#include "text.h"
#include "tidy.h"

/* The message goes on from "The rig" or the like. */
#define REFUSE(...) refuse(doc, __VA_ARGS__)

#define MAX_SIZE    (4 << 20)
#define MAX_DEPTH   32
#define MAX_ALIASES 64
/* Keys, values, lists and anchors together. Numbers as OpenCV writes them fill the size first. */
#define MAX_ITEMS   500000

#define BLOCK_SIZE  (64 << 10)

static av_printf_format(2, 3) int refuse(const RemapDocument *doc, const char *format, ...)
{
    char message[512];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    return REMAP_INVALID(doc->logctx, "The %s %s", doc->kind, message);
}

/** Get zeroed memory that is freed with the document, or else set the document's error. */
static void *allocate(RemapDocument *doc, size_t size)
{
    size = FFALIGN(size, sizeof(void *));
    if (size > doc->unused_size) {
        char *block = av_mallocz(FFMAX(size, BLOCK_SIZE));

        if (!block || av_dynarray_add_nofree(&doc->blocks, &doc->nb_blocks, block) < 0) {
            av_free(block);
            doc->error = AVERROR(ENOMEM);
            return NULL;
        }
        doc->unused      = block;
        doc->unused_size = FFMAX(size, BLOCK_SIZE);
    }
    doc->unused      += size;
    doc->unused_size -= size;
    return doc->unused - size;
}

av_unused static const char *keep_string(RemapDocument *doc, const void *string)
{
    char *copy = string ? allocate(doc, strlen(string) + 1) : NULL;

    return copy ? strcpy(copy, string) : NULL;
}

av_unused static int count_items(RemapDocument *doc, int count)
{
    doc->nb_items += count;
    if (doc->nb_items > MAX_ITEMS)
        return REFUSE("has more than %d keys and values.\n", MAX_ITEMS);
    return 0;
}

void ff_remap_document_free(RemapDocument *doc)
{
    while (doc->nb_blocks)
        av_free(doc->blocks[--doc->nb_blocks]);
    av_freep(&doc->blocks);
}

#if CONFIG_LIBXML2
/* libxml2 compares each attribute of an element with all others, and each name with
 * all namespaces. Its table of names stops growing, and then gets slower with each. */
#define MAX_ATTRIBUTES 64
#define MAX_NAMESPACES 64
#define MAX_NAMES      20000

/** An element whose end tag has not come yet. */
typedef struct Element {
    RemapNode *node, *attributes;
    int nb_namespaces;  ///< in force there
} Element;

/* libxml2's own tree would take many times the memory of ours. */
typedef struct XML {
    RemapDocument *doc;
    xmlParserCtxt *parser;
    Element open[MAX_DEPTH + 1];
    int depth;
    RemapNode **link;   ///< where the next node goes
    AVBPrint text;      ///< since the last start tag
} XML;

/** The pointers that libxml2 passes for each attribute. */
enum { ATTR_NAME, ATTR_PREFIX, ATTR_URI, ATTR_VALUE, ATTR_END, NB_ATTR_FIELDS };

/** End a callback, and the parsing too if there is an error. */
static void stop_on_error(XML *x, int ret)
{
    RemapDocument *doc = x->doc;

    if (ret >= 0 && xmlDictSize(x->parser->dict) > MAX_NAMES)
        ret = REFUSE("has more than %d different names.\n", MAX_NAMES);
    if (ret < 0)
        doc->error = ret;
    if (doc->error)
        xmlStopParser(x->parser);
}

static int open_element(XML *x, const xmlChar *name, int nb_namespaces,
                        int nb_attributes, const xmlChar **attributes)
{
    RemapDocument *doc = x->doc;
    Element element    = { .nb_namespaces = x->open[x->depth].nb_namespaces + nb_namespaces };

    if (x->depth == MAX_DEPTH)
        return REFUSE("is nested more than %d deep.\n", MAX_DEPTH);
    if (element.nb_namespaces > MAX_NAMESPACES)
        return REFUSE("has an element with more than %d namespaces.\n",
                      MAX_NAMESPACES);
    element.node = allocate(doc, (1 + nb_attributes) * sizeof(*element.node));
    if (!element.node)
        return AVERROR(ENOMEM);
    element.node->key = keep_string(doc, name);

    for (int i = nb_attributes - 1; i >= 0; i--) {
        const xmlChar **fields = attributes + NB_ATTR_FIELDS * i;
        const size_t length    = fields[ATTR_END] - fields[ATTR_VALUE];
        RemapNode *attribute   = element.node + 1 + i;
        char *text             = allocate(doc, length + 1);

        attribute->key     = keep_string(doc, fields[ATTR_NAME]);
        attribute->text    = text ? memcpy(text, fields[ATTR_VALUE], length) : NULL;
        attribute->next    = element.attributes;
        element.attributes = attribute;
    }

    x->open[++x->depth] = element;
    *x->link = element.node;
    x->link  = &element.node->child;
    av_bprint_clear(&x->text);
    return count_items(doc, 1 + nb_namespaces + nb_attributes);
}

static void on_start(void *opaque, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int nb_namespaces, const xmlChar **namespaces,
                     int nb_attributes, int nb_defaulted, const xmlChar **attributes)
{
    stop_on_error(opaque, open_element(opaque, name, nb_namespaces, nb_attributes, attributes));
}

/* Its target is one more name. */
static void on_instruction(void *opaque, const xmlChar *target, const xmlChar *data)
{
    stop_on_error(opaque, 0);
}

static void on_text(void *opaque, const xmlChar *text, int length)
{
    av_bprint_append_data(&((XML *)opaque)->text, (const char *)text, length);
}

static void on_end(void *opaque, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    XML *x = opaque;
    const Element *element = &x->open[x->depth--];
    RemapNode *node        = element->node;
    const char *text       = x->text.str;

    /* Attributes are keys too, unless the element is a scalar or OpenCV's kind of list. */
    if (node->child ? strcmp(node->child->key, "_") : !text[strspn(text, REMAP_SPACES)])
        *x->link = element->attributes;
    x->link = &node->next;
    if (!node->child)
        node->text = keep_string(x->doc, text);
    stop_on_error(x, av_bprint_is_complete(&x->text) ? 0 : AVERROR(ENOMEM));
}

/* The error is const from libxml2 2.12 on, and not before. */
static void on_error(void *opaque, const xmlError *error)
{
    RemapDocument *doc = ((XML *)opaque)->doc;

    if (error->level == XML_ERR_FATAL && !doc->error)
        stop_on_error(opaque, REFUSE("is not valid XML, at line %d: %s",
                                     error->line, error->message ? error->message : "\n"));
}

/** An attribute's value follows an equals sign in quotes, and has no '<' in it. */
static int has_crowded_tag(const char *text)
{
    for (int count = 0; *text; text++) {
        if (*text == '<') {
            count = 0;
        } else if (*text == '=') {
            const char next = text[1 + strspn(text + 1, REMAP_SPACES)];

            if ((next == '"' || next == '\'') && ++count > MAX_ATTRIBUTES)
                return 1;
        }
    }
    return 0;
}

static int parse_xml(RemapDocument *doc, const char *text)
{
    XML x = { .doc = doc, .link = &doc->root };

    /* That is where entities, which can expand without limit, are declared. */
    if (strstr(text, "<!DOCTYPE"))
        return REFUSE("must not have a DOCTYPE.\n");
    if (has_crowded_tag(text))
        return REFUSE("has an element with more than %d attributes.\n",
                      MAX_ATTRIBUTES);

    x.parser = xmlNewParserCtxt();
    if (!x.parser)
        return AVERROR(ENOMEM);
    x.parser->userData = &x;
    *x.parser->sax = (xmlSAXHandler){
        .initialized           = XML_SAX2_MAGIC,
        .startElementNs        = on_start,
        .endElementNs          = on_end,
        .characters            = on_text,
        .processingInstruction = on_instruction,
        .serror                = (xmlStructuredErrorFunc)on_error,
    };
    av_bprint_init(&x.text, 0, AV_BPRINT_SIZE_UNLIMITED);
    xmlCtxtReadMemory(x.parser, text, strlen(text), NULL, "UTF-8",
                      XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
    if (!doc->error && !x.parser->wellFormed)
        doc->error = REFUSE("is not valid XML.\n");
    av_bprint_finalize(&x.text, NULL);
    xmlFreeParserCtxt(x.parser);
    return doc->error;
}
#endif

#if CONFIG_LIBYAML
/** A list or a mapping whose end has not come yet. */
typedef struct Level {
    RemapNode *node, **link;
    const char *anchor;
    const char *key;    ///< that awaits its value
    int is_mapping;
} Level;

typedef struct YAML {
    RemapDocument *doc;
    Level levels[MAX_DEPTH + 1];
    int depth, nb_aliases;
    RemapNode *anchors;     ///< of finished nodes only, so that there are no cycles
} YAML;

static void add_anchor(YAML *y, const char *name, const RemapNode *node)
{
    RemapNode *anchor = name && node ? allocate(y->doc, sizeof(*anchor)) : NULL;

    if (!anchor)
        return;
    *anchor = (RemapNode){
        .key = name, .text = node->text, .child = node->child, .next = y->anchors,
    };
    y->anchors = anchor;
    y->doc->nb_items++;
}

/** A node that is a key is returned too, but not put into the tree. */
static RemapNode *add_node(YAML *y, const char *text, RemapNode *child)
{
    RemapNode *node = allocate(y->doc, sizeof(*node));
    Level *level    = &y->levels[y->depth];

    if (!node)
        return NULL;
    *node = (RemapNode){ .key = level->key, .text = text, .child = child };
    if (level->is_mapping && !level->key) {
        level->key = text ? text : "";
    } else {
        *level->link = node;
        level->link  = &node->next;
        level->key   = NULL;
    }
    return node;
}

static int add_alias(YAML *y, const yaml_event_t *event)
{
    RemapDocument *doc      = y->doc;
    const RemapNode *anchor = y->anchors;

    if (++y->nb_aliases > MAX_ALIASES)
        return REFUSE("has more than %d aliases.\n", MAX_ALIASES);
    while (anchor && strcmp(anchor->key, (const char *)event->data.alias.anchor))
        anchor = anchor->next;
    if (!anchor)
        return REFUSE("has an alias at line %zu that refers to nothing before it.\n",
                      event->start_mark.line + 1);
    add_node(y, anchor->text, anchor->child);
    return count_items(doc, 1);
}

static int add_event(YAML *y, const yaml_event_t *event)
{
    RemapDocument *doc = y->doc;
    Level *level       = &y->levels[y->depth];
    RemapNode *node;

    switch (event->type) {
    case YAML_DOCUMENT_START_EVENT:
        level->link = &doc->root;
        return count_items(doc, 1);
    case YAML_SCALAR_EVENT:
        node = add_node(y, keep_string(doc, event->data.scalar.value), NULL);
        add_anchor(y, keep_string(doc, event->data.scalar.anchor), node);
        return count_items(doc, 1);
    case YAML_ALIAS_EVENT:
        return add_alias(y, event);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        if (y->depth == MAX_DEPTH)
            return REFUSE("is nested more than %d deep.\n", MAX_DEPTH);
        node = add_node(y, NULL, NULL);
        if (!node)
            return AVERROR(ENOMEM);
        level  = &y->levels[++y->depth];
        *level = (Level){ .node = node, .link = &node->child };
        level->is_mapping = event->type == YAML_MAPPING_START_EVENT;
        level->anchor     = keep_string(doc, level->is_mapping ? event->data.mapping_start.anchor :
                                                                 event->data.sequence_start.anchor);
        return count_items(doc, 1);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        add_anchor(y, level->anchor, level->node);
        y->depth--;
        return 0;
    default:
        return 0;
    }
}

/* libyaml compares each of these with all others, and copies one for every use. */
static int has_long_tag_directives(const char *text)
{
    size_t total = 0;

    while ((text = strstr(text, "%TAG "))) {
        const size_t length = strcspn(text, "\n");

        total += length;
        text  += length;
    }
    return total > 1024;
}

static int parse_yaml(RemapDocument *doc, char *text)
{
    YAML y = { .doc = doc, .levels[0].link = &doc->root };
    yaml_parser_t parser;
    int ret = 0, done = 0;

    ff_remap_tidy(text);
    if (has_long_tag_directives(text))
        return REFUSE("has more than 1 KiB of %%TAG directives.\n");
    if (!yaml_parser_initialize(&parser))
        return AVERROR(ENOMEM);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));

    /* The first document that has any structure. */
    while (ret >= 0 && !done && !doc->error) {
        yaml_event_t event;

        if (!yaml_parser_parse(&parser, &event)) {
            ret = REFUSE("is not valid YAML or JSON, at line %zu: %s.\n",
                         parser.problem_mark.line + 1,
                         parser.problem ? parser.problem : "no memory");
            break;
        }
        ret  = add_event(&y, &event);
        done = event.type == YAML_STREAM_END_EVENT || (!y.depth && doc->root && doc->root->child);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ret < 0 ? ret : doc->error;
}
#endif

static int parse(RemapDocument *doc, char *text)
{
    const int is_xml = text[strspn(text, REMAP_SPACES)] == '<';

#if CONFIG_LIBXML2
    if (is_xml)
        return parse_xml(doc, strchr(text, '<'));
#endif
#if CONFIG_LIBYAML
    if (!is_xml)
        return parse_yaml(doc, text);
#endif
    av_log(doc->logctx, AV_LOG_ERROR, "Reading this %s needs a build with --enable-%s. One "
           "camera's values can be given as the options camera_matrix and distortion instead.\n",
           doc->kind, is_xml ? "libxml2" : "libyaml");
    return AVERROR(ENOSYS);
}

int ff_remap_document_read(RemapDocument *doc, const char *path, const char *kind, void *logctx)
{
    RemapTextFile file;
    AVBPrint text;
    int ret = ff_remap_text_open(&file, path, kind, logctx);
    int is_opencv = 0;

    doc->kind   = kind;
    doc->logctx = logctx;
    /* A byte may become three. */
    av_bprint_init(&text, 0, 4 * MAX_SIZE);
    while (ret >= 0 && file.nb_bytes <= MAX_SIZE) {
        const unsigned start = text.len;

        ret = ff_remap_text_read_line(&file, &text);
        if (ret <= 0 || !av_bprint_is_complete(&text))
            break;
        is_opencv |= av_strstart(text.str + start + strspn(text.str + start, " "), "%YAML", NULL);
        if (is_opencv)
            ff_remap_tidy_line(&text, start);
        av_bprint_chars(&text, '\n', 1);
    }
    if (ret >= 0 && file.nb_bytes > MAX_SIZE)
        ret = REFUSE("is larger than %d MiB.\n", MAX_SIZE >> 20);
    if (ret >= 0)
        ret = av_bprint_is_complete(&text) ? parse(doc, text.str) : AVERROR(ENOMEM);
    av_bprint_finalize(&text, NULL);
    ff_remap_text_close(&file);
    return ret;
}

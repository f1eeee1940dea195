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
#include "libavutil/error.h"
#include "libavutil/file_open.h"
#include "libavutil/log.h"
#include "libavutil/macros.h"
#include "libavutil/mem.h"

#include "document.h"

#define REFUSE(...) (av_log(logctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR_INVALIDDATA)
#define TOO_DEEP() REFUSE("The calibration is nested more than %d deep.\n", REMAP_DOCUMENT_MAX_DEPTH)

#define BLOCK_SIZE (64 << 10)

/** Get zeroed memory that is freed with the document. */
static void *allocate(RemapDocument *doc, size_t size)
{
    size = FFALIGN(size, sizeof(void *));
    if (size > doc->unused_size) {
        char *block = av_mallocz(FFMAX(size, BLOCK_SIZE));

        if (!block || av_dynarray_add_nofree(&doc->blocks, &doc->nb_blocks, block) < 0) {
            av_free(block);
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
    char *copy = allocate(doc, strlen(string) + 1);

    return copy ? strcpy(copy, string) : NULL;
}

av_unused static int count_items(RemapDocument *doc, int count, void *logctx)
{
    doc->nb_items += count;
    if (doc->nb_items > REMAP_DOCUMENT_MAX_ITEMS)
        return REFUSE("The calibration has more than %d keys and values.\n", REMAP_DOCUMENT_MAX_ITEMS);
    return 0;
}

void ff_remap_document_free(RemapDocument *doc)
{
    while (doc->nb_blocks)
        av_free(doc->blocks[--doc->nb_blocks]);
    av_freep(&doc->blocks);
}

/** @return the bytes of the letter or sign that is there in UTF-8, or 0 for ASCII, a space or anything else */
static int measure_letter(const uint8_t *data, const uint8_t *end)
{
    const uint8_t *next = data;
    int32_t code;

    if (av_utf8_decode(&code, &next, end, 0) < 0 || code <= 0xa0 || code == 0xfeff || code == 0x2028 || code == 0x2029)
        return 0;
    return next - data;
}

/**
 * Keys and numbers are ASCII, so the encoding of the rest need not be known.
 *
 * @param keep_utf8 for the sake of the paths in a rig
 */
static void to_ascii(char *text, const uint8_t *data, size_t size, int keep_utf8)
{
    const int big    = size > 1 && (!data[0] || !memcmp(data, "\xfe\xff", 2));
    const int little = size > 1 && !big && (!data[1] || !memcmp(data, "\xff\xfe", 2));
    const int step   = 1 + (big || little);

    if (size > 2 && !memcmp(data, "\xef\xbb\xbf", 3)) {
        data += 3;
        size -= 3;
    }
    for (size_t i = 0; i + step <= size; i += step) {
        int c = step == 1 ? data[i] : data[i + big] | data[i + little] << 8;
        const int length = keep_utf8 && step == 1 && c >= 0x80 ? measure_letter(data + i, data + size) : 0;

        if (length) {
            memcpy(text, data + i, length);
            text += length;
            i    += length - 1;
            continue;
        }
        /* A byte order mark, or the first half of a no-break space in UTF-8. */
        if (c == 0xfeff || (step == 1 && c == 0xc2 && i + 1 < size && data[i + 1] == 0xa0))
            continue;
        if (c == 0xa0 || c == 0x7f || (c < ' ' && c != '\t' && c != '\n' && c != '\r'))
            c = ' ';
        *text++ = c < 0x80 ? c : '_';
    }
    *text = 0;
}

#if CONFIG_LIBXML2
/* libxml2 compares each attribute of an element with all others, and each name with
 * all namespaces. Its table of names stops growing, and then gets slower with each. */
#define MAX_ATTRIBUTES 64
#define MAX_NAMESPACES 64
#define MAX_NAMES      20000

/* libxml2's own tree would take many times the memory of ours. */
typedef struct XML {
    RemapDocument *doc;
    void *logctx;
    xmlParserCtxt *parser;
    RemapNode *open[REMAP_DOCUMENT_MAX_DEPTH + 1];  ///< the element at each depth
    int nb_namespaces[REMAP_DOCUMENT_MAX_DEPTH + 1];///< in force there
    RemapNode *attributes[REMAP_DOCUMENT_MAX_DEPTH + 1];    ///< of that element
    RemapNode **link;                               ///< where the next one goes
    AVBPrint text;                                  ///< since the last start tag
    int depth;
    int ret;
} XML;

static void stop_on_error(XML *x, int ret)
{
    if (ret < 0) {
        x->ret = ret;
        xmlStopParser(x->parser);
    }
}

static int check_names(XML *x)
{
    void *logctx = x->logctx;

    if (xmlDictSize(x->parser->dict) > MAX_NAMES)
        return REFUSE("The calibration has more than %d different names.\n", MAX_NAMES);
    return 0;
}

static int open_element(XML *x, const xmlChar *name, int nb_namespaces, int nb_attributes)
{
    void *logctx = x->logctx;
    RemapNode *node;

    if (x->depth == REMAP_DOCUMENT_MAX_DEPTH)
        return TOO_DEEP();
    x->nb_namespaces[x->depth + 1] = x->nb_namespaces[x->depth] + nb_namespaces;
    if (x->nb_namespaces[x->depth + 1] > MAX_NAMESPACES)
        return REFUSE("The calibration has an element with more than %d namespaces.\n", MAX_NAMESPACES);
    if (check_names(x) < 0)
        return AVERROR_INVALIDDATA;
    if (!(node = allocate(x->doc, sizeof(*node))) || !(node->key = keep_string(x->doc, name)))
        return AVERROR(ENOMEM);

    x->open[++x->depth] = *x->link = node;
    x->attributes[x->depth] = NULL;
    x->link = &node->child;
    av_bprint_clear(&x->text);
    return count_items(x->doc, 1 + nb_namespaces + nb_attributes, logctx);
}

/** The pointers that libxml2 passes for each attribute. */
enum { ATTR_NAME, ATTR_PREFIX, ATTR_URI, ATTR_VALUE, ATTR_END, NB_ATTR_FIELDS };

static int keep_attributes(XML *x, int count, const xmlChar **attributes)
{
    RemapNode **link = &x->attributes[x->depth];

    *link = NULL;
    for (const xmlChar **a = attributes; a < attributes + NB_ATTR_FIELDS * count; a += NB_ATTR_FIELDS) {
        const size_t length = a[ATTR_END] - a[ATTR_VALUE];
        char *text          = allocate(x->doc, length + 1);

        if (!text || !(*link = allocate(x->doc, sizeof(**link))) ||
            !((*link)->key = keep_string(x->doc, a[ATTR_NAME])))
            return AVERROR(ENOMEM);
        (*link)->text = memcpy(text, a[ATTR_VALUE], length);
        link          = &(*link)->next;
    }
    return 0;
}

static void on_start(void *opaque, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int nb_namespaces, const xmlChar **namespaces,
                     int nb_attributes, int nb_defaulted, const xmlChar **attributes)
{
    const int ret = open_element(opaque, name, nb_namespaces, nb_attributes);

    stop_on_error(opaque, ret < 0 || !nb_attributes ? ret : keep_attributes(opaque, nb_attributes, attributes));
}

static void on_instruction(void *opaque, const xmlChar *target, const xmlChar *data)
{
    stop_on_error(opaque, check_names(opaque));
}

static void on_text(void *opaque, const xmlChar *text, int length)
{
    av_bprint_append_data(&((XML *)opaque)->text, (const char *)text, length);
}

static void on_end(void *opaque, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    XML *x = opaque;
    RemapNode *attributes = x->attributes[x->depth], *node = x->open[x->depth--];

    /* Attributes are keys like any others, unless the element is a scalar or OpenCV's kind of list. */
    if (node->child ? strcmp(node->child->key, "_") : !x->text.str[strspn(x->text.str, " \t\r\n")])
        *x->link = attributes;
    x->link = &node->next;
    if (!node->child && (!av_bprint_is_complete(&x->text) || !(node->text = keep_string(x->doc, x->text.str))))
        stop_on_error(x, AVERROR(ENOMEM));
}

/* The error is const from libxml2 2.12 on, and not before. */
static void on_error(void *opaque, const xmlError *error)
{
    XML *x = opaque;
    void *logctx = x->logctx;

    if (error->level == XML_ERR_FATAL && x->ret >= 0)
        stop_on_error(x, REFUSE("The calibration is not valid XML, at line %d: %s", error->line,
                                error->message ? error->message : "\n"));
}

/** An attribute's value follows an equals sign in quotes, and has no '<' in it. */
static int has_crowded_tag(const char *text)
{
    for (int count = 0; *text; text++) {
        if (*text == '<') {
            count = 0;
        } else if (*text == '=') {
            const char next = text[1 + strspn(text + 1, " \t\r\n")];

            if ((next == '"' || next == '\'') && ++count > MAX_ATTRIBUTES)
                return 1;
        }
    }
    return 0;
}

static int parse_xml(RemapDocument *doc, const char *text, void *logctx)
{
    XML x = { .doc = doc, .logctx = logctx, .link = &doc->root };

    /* That is where entities, which can expand without limit, are declared. */
    if (strstr(text, "<!DOCTYPE"))
        return REFUSE("The calibration must not have a DOCTYPE.\n");
    if (has_crowded_tag(text))
        return REFUSE("The calibration has an element with more than %d attributes.\n", MAX_ATTRIBUTES);

    if (!(x.parser = xmlNewParserCtxt()))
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
    xmlCtxtReadMemory(x.parser, text, strlen(text), NULL, "UTF-8", XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
    if (x.ret >= 0 && !x.parser->wellFormed)
        x.ret = REFUSE("The calibration is not valid XML.\n");
    av_bprint_finalize(&x.text, NULL);
    xmlFreeParserCtxt(x.parser);
    return x.ret;
}
#endif

#if CONFIG_LIBYAML
typedef struct Level {
    RemapNode *node, **link;
    const char *anchor;
    const char *key;    ///< that awaits its value
    int is_mapping;
} Level;

typedef struct YAML {
    RemapDocument *doc;
    Level levels[REMAP_DOCUMENT_MAX_DEPTH + 1];
    int depth, nb_aliases;
    RemapNode *anchors;     ///< of finished nodes only, so that there are no cycles
} YAML;

/* OpenCV escapes an apostrophe, and writes { a:1, b:2 } with no space after a colon. */
static void tidy_opencv(char *text)
{
    char *key = NULL;   /* the space before what may be a key of a flow mapping */
    int follows_item = 0;

    for (char *p = text; *p; p++) {
        if (*p == '\\' && p[1]) {
            if (p[1] == '\'')
                *p = '_';
            p++;
        } else if (*p == ':' && key && !av_isspace(p[1])) {
            memmove(key, key + 1, p - key);
            *p = ' ';
        }

        if (follows_item && *p == ' ')
            key = p;
        else if (!av_isgraph(*p) || strchr("{}[],:\"'", *p))
            key = NULL;
        follows_item = *p == '{' || *p == ',' || (follows_item && av_isspace(*p));
    }
}

/* Blank what OpenCV and editors write but YAML does not allow. */
static void tidy(char *text)
{
    char *start = text + strspn(text, " \t\r\n");
    /* The parameters of ROS 2 start with a node's path, which may be a slash and two stars. */
    const int json = *start == '{' || av_strstart(start, "//", NULL) ||
                     (av_strstart(start, "/*", NULL) && start[strcspn(start, ":\r\n \t")] != ':');

    if (!json && strstr(text, "%YAML"))
        tidy_opencv(text);
    for (char *p = text; (p = strstr(p, "%YAML")); )
        memset(p, ' ', strcspn(p, "\r\n"));

    for (char *p = text; (p = strchr(p, '\t')); )
        *p = ' ';

    for (int quoted = 0; json && *text; text++) {
        if (quoted && *text == '\\' && text[1]) {
            memset(text, strchr("nrt", text[1]) ? ' ' : '_', 2);
            text++;
        } else if (*text == '"') {
            quoted = !quoted;
        } else if (!quoted && av_strstart(text, "//", NULL)) {
            memset(text, ' ', strcspn(text, "\r\n"));
        } else if (!quoted && av_strstart(text, "/*", NULL)) {
            const char *end = strstr(text + 2, "*/");

            for (char *p = text; end ? p < end + 2 : *p; p++)
                *p = *p == '\n' ? *p : ' ';
        }
    }
}

static int add_anchor(YAML *y, const char *name, const RemapNode *node)
{
    RemapNode *anchor;

    if (!name)
        return 0;
    if (!(anchor = allocate(y->doc, sizeof(*anchor))))
        return AVERROR(ENOMEM);
    *anchor    = (RemapNode){ name, node->text, node->child, y->anchors };
    y->anchors = anchor;
    y->doc->nb_items++;
    return 0;
}

static int copy_string(YAML *y, const char **copy, const yaml_char_t *string)
{
    *copy = string ? keep_string(y->doc, string) : NULL;
    return string && !*copy ? AVERROR(ENOMEM) : 0;
}

/** A node that is a key is returned too, but not put into the tree. */
static RemapNode *add_node(YAML *y, const char *text, RemapNode *child)
{
    RemapNode *node = allocate(y->doc, sizeof(*node));
    Level *level    = &y->levels[y->depth];

    if (!node)
        return NULL;
    *node = (RemapNode){ level->key, text, child };
    if (level->is_mapping && !level->key) {
        level->key = text ? text : "";
    } else {
        *level->link = node;
        level->link  = &node->next;
        level->key   = NULL;
    }
    return node;
}

static int add_event(YAML *y, const yaml_event_t *event, void *logctx)
{
    const int is_mapping = event->type == YAML_MAPPING_START_EVENT;
    const char *anchor, *text;
    RemapNode *node;

    switch (event->type) {
    case YAML_SCALAR_EVENT:
        if (copy_string(y, &text, event->data.scalar.value) < 0 ||
            copy_string(y, &anchor, event->data.scalar.anchor) < 0 || !(node = add_node(y, text, NULL)))
            return AVERROR(ENOMEM);
        return add_anchor(y, anchor, node);
    case YAML_ALIAS_EVENT:
        if (++y->nb_aliases > REMAP_DOCUMENT_MAX_ALIASES)
            return REFUSE("The calibration has more than %d aliases.\n", REMAP_DOCUMENT_MAX_ALIASES);
        for (node = y->anchors; node; node = node->next)
            if (!strcmp(node->key, (const char *)event->data.alias.anchor))
                return add_node(y, node->text, node->child) ? 0 : AVERROR(ENOMEM);
        return REFUSE("The alias at line %zu of the calibration refers to nothing before it.\n",
                      event->start_mark.line + 1);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        if (y->depth == REMAP_DOCUMENT_MAX_DEPTH)
            return TOO_DEEP();
        if (copy_string(y, &anchor, is_mapping ? event->data.mapping_start.anchor
                                               : event->data.sequence_start.anchor) < 0 ||
            !(node = add_node(y, NULL, NULL)))
            return AVERROR(ENOMEM);
        y->levels[++y->depth] = (Level){ node, &node->child, anchor, NULL, is_mapping };
        return 0;
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        y->depth--;
        return add_anchor(y, y->levels[y->depth + 1].anchor, y->levels[y->depth + 1].node);
    default:
        return 0;
    }
}

/* libyaml compares each of these with all others, and copies one for every use. */
static int has_long_tag_directives(const char *text)
{
    size_t total = 0;

    while ((text = strstr(text, "%TAG "))) {
        const size_t length = strcspn(text, "\r\n");

        total += length;
        text  += length;
    }
    return total > 1024;
}

static int parse_yaml(RemapDocument *doc, char *text, void *logctx)
{
    YAML y = { .doc = doc, .levels[0].link = &doc->root };
    yaml_parser_t parser;
    int ret = 0, done = 0;

    tidy(text);
    if (has_long_tag_directives(text))
        return REFUSE("The calibration has more than 1 KiB of %%TAG directives.\n");
    if (!yaml_parser_initialize(&parser))
        return AVERROR(ENOMEM);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));

    /* The first document that has any structure. */
    while (ret >= 0 && !done) {
        yaml_event_t event;

        if (!yaml_parser_parse(&parser, &event)) {
            ret = REFUSE("The calibration is not valid YAML or JSON, at line %zu: %s.\n",
                         parser.problem_mark.line + 1, parser.problem ? parser.problem : "no memory");
            break;
        }
        if (event.type == YAML_DOCUMENT_START_EVENT)
            y.levels[0].link = &doc->root;
        ret = count_items(doc, event.type != YAML_MAPPING_END_EVENT && event.type != YAML_SEQUENCE_END_EVENT,
                          logctx);
        if (ret >= 0)
            ret = add_event(&y, &event, logctx);
        done = event.type == YAML_STREAM_END_EVENT || (!y.depth && doc->root && doc->root->child);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ret;
}
#endif

int ff_remap_document_parse(RemapDocument *doc, const uint8_t *data, size_t size, void *logctx)
{
    char *text;
    int xml;

    if (size > REMAP_DOCUMENT_MAX_SIZE)
        return REFUSE("The calibration is larger than %d MiB.\n", REMAP_DOCUMENT_MAX_SIZE >> 20);
    if (!(text = allocate(doc, size + 1)))
        return AVERROR(ENOMEM);
    to_ascii(text, data, size, 0);
    xml = text[strspn(text, " \t\r\n")] == '<';
    if (!xml)
        to_ascii(text, data, size, 1);

#if CONFIG_LIBXML2
    if (xml)
        return parse_xml(doc, strchr(text, '<'), logctx);
#endif
#if CONFIG_LIBYAML
    if (!xml)
        return parse_yaml(doc, text, logctx);
#endif
    av_log(logctx, AV_LOG_ERROR, "Reading this calibration needs a build with --enable-%s. Its values "
           "can be given as the options camera_matrix and distortion instead.\n", xml ? "libxml2" : "libyaml");
    return AVERROR(ENOSYS);
}

int ff_remap_document_read(RemapDocument *doc, const char *path, void *logctx)
{
    uint8_t *data = av_malloc(REMAP_DOCUMENT_MAX_SIZE + 1);
    FILE *file    = data ? avpriv_fopen_utf8(path, "rb") : NULL;
    size_t size   = file ? fread(data, 1, REMAP_DOCUMENT_MAX_SIZE + 1, file) : 0;
    int ret       = !data ? AVERROR(ENOMEM) : !file || ferror(file) ? AVERROR(errno ? errno : EIO) : 0;

    if (ret < 0)
        av_log(logctx, AV_LOG_ERROR, "Cannot read the calibration '%s': %s.\n", path, av_err2str(ret));
    else
        ret = ff_remap_document_parse(doc, data, size, logctx);
    if (file)
        fclose(file);
    av_free(data);
    return ret;
}

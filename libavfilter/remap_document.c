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

#include "libavutil/avstring.h"
#include "libavutil/error.h"
#include "libavutil/file_open.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "remap_document.h"

#define REFUSE(...) (av_log(logctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR_INVALIDDATA)
#define TOO_DEEP() REFUSE("The calibration is nested more than %d deep.\n", REMAP_DOCUMENT_MAX_DEPTH)

/** Have a block freed with the document. */
static void *keep(RemapDocument *doc, void *block)
{
    if (block && av_dynarray_add_nofree(&doc->blocks, &doc->nb_blocks, block) >= 0)
        return block;
    av_free(block);
    return NULL;
}

void ff_remap_document_free(RemapDocument *doc)
{
    while (doc->nb_blocks)
        av_free(doc->blocks[--doc->nb_blocks]);
    av_freep(&doc->blocks);
}

/* Keys and numbers are ASCII, so the encoding of the rest need not be known. */
static void to_ascii(char *text, const uint8_t *data, size_t size)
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
static int add_elements(RemapDocument *doc, RemapNode **link, const xmlNode *element,
                        int depth, void *logctx)
{
    if (depth > REMAP_DOCUMENT_MAX_DEPTH)
        return TOO_DEEP();

    for (; element; element = element->next) {
        RemapNode *node;
        int ret;

        if (element->type != XML_ELEMENT_NODE)
            continue;
        if (!(*link = node = keep(doc, av_mallocz(sizeof(*node)))) ||
            !(node->key = keep(doc, av_strdup((const char *)element->name))))
            return AVERROR(ENOMEM);
        link = &node->next;

        if (xmlFirstElementChild((xmlNode *)element)) {
            if ((ret = add_elements(doc, &node->child, element->children, depth + 1, logctx)) < 0)
                return ret;
        } else {
            xmlChar *content = xmlNodeGetContent(element);

            node->text = content ? keep(doc, av_strdup((const char *)content)) : NULL;
            xmlFree(content);
            if (!node->text)
                return AVERROR(ENOMEM);
        }
    }
    return 0;
}

static int parse_xml(RemapDocument *doc, const char *text, void *logctx)
{
    const xmlError *error;
    xmlDoc *xml;
    int ret;

    /* That is where entities, which can expand without limit, are declared. */
    if (strstr(text, "<!DOCTYPE"))
        return REFUSE("The calibration must not have a DOCTYPE.\n");

    xml = xmlReadMemory(text, strlen(text), NULL, "UTF-8", XML_PARSE_NONET | XML_PARSE_IGNORE_ENC |
                        XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (!xml) {
        error = xmlGetLastError();
        return REFUSE("The calibration is not valid XML, at line %d: %s", error ? error->line : 0,
                      error && error->message ? error->message : "\n");
    }
    ret = add_elements(doc, &doc->root, xml->children, 1, logctx);
    xmlFreeDoc(xml);
    return ret;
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

/* Blank what OpenCV and editors write but YAML does not allow. */
static void tidy(char *text)
{
    char *start = text + strspn(text, " \t\r\n");
    const int json = *start == '{' || *start == '/';

    for (char *p = text; (p = strstr(p, "%YAML")); )
        memset(p, ' ', strcspn(p, "\r\n"));

    for (char *p = text; (p = strchr(p, '\t')); )
        *p = ' ';

    for (int quoted = 0; json && *text; text++) {
        if (quoted && *text == '\\' && text[1]) {
            memset(text++, '_', 2);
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
    if (!(anchor = keep(y->doc, av_malloc(sizeof(*anchor)))))
        return AVERROR(ENOMEM);
    *anchor    = (RemapNode){ name, node->text, node->child, y->anchors };
    y->anchors = anchor;
    return 0;
}

static int copy_string(YAML *y, const char **copy, const yaml_char_t *string)
{
    *copy = string ? keep(y->doc, av_strdup((const char *)string)) : NULL;
    return string && !*copy ? AVERROR(ENOMEM) : 0;
}

/** A node that is a key is returned too, but not put into the tree. */
static RemapNode *add_node(YAML *y, const char *text, RemapNode *child)
{
    RemapNode *node = keep(y->doc, av_mallocz(sizeof(*node)));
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

static int parse_yaml(RemapDocument *doc, char *text, void *logctx)
{
    YAML y = { .doc = doc, .levels[0].link = &doc->root };
    yaml_parser_t parser;
    int ret = 0, done = 0;

    if (!yaml_parser_initialize(&parser))
        return AVERROR(ENOMEM);
    tidy(text);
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
        ret  = add_event(&y, &event, logctx);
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
    if (!(text = keep(doc, av_malloc(size + 1))))
        return AVERROR(ENOMEM);
    to_ascii(text, data, size);
    xml = text[strspn(text, " \t\r\n")] == '<';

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

/* Loads the files that picture.h describes. */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "library.h"
#include "sim.h"

static Entry *entries;
static size_t nb_entries;

static void load(const char *path)
{
    int fd = open(path, O_RDONLY);
    off_t size = lseek(fd, 0, SEEK_END);
    const uint8_t *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0), *table;
    uint64_t count;
    Entry *grown;

    if (file == MAP_FAILED || size < (off_t)sizeof(count))
        sim_fault("cannot read %s", path);
    close(fd);
    memcpy(&count, file + size - sizeof(count), sizeof(count));
    if (!count || count > (size - sizeof(count)) / sizeof(Picture))
        sim_fault("%s was not written by cudasim-index", path);
    table = file + size - sizeof(count) - count * sizeof(Picture);

    if (!(grown = reallocarray(entries, nb_entries + count, sizeof(*entries))))
        sim_fault("the host is out of memory");
    entries = grown;
    for (size_t i = 0; i < count; i++) {
        Entry *entry = &entries[nb_entries++];

        memcpy(&entry->picture, table + i * sizeof(Picture), sizeof(Picture));
        entry->image = file + entry->picture.offset;
    }
}

const Entry *library_find(uint64_t key, const Entry *previous)
{
    const char *list = getenv("CUDASIM_VIDEO");
    size_t start = previous ? previous - entries + 1 : 0;

    if (!entries && list) {
        char *paths = strdup(list), *state;

        for (char *path = strtok_r(paths, ":", &state); path; path = strtok_r(NULL, ":", &state))
            load(path);
        free(paths);
    }

    for (size_t i = 0; i < nb_entries; i++)
        if (entries[(start + i) % nb_entries].picture.key == key)
            return &entries[(start + i) % nb_entries];
    sim_fault("the picture is in none of the videos that CUDASIM_VIDEO lists");
}

/* A plugin's code in memory. */
#ifndef KERNEL_IMAGE_H
#define KERNEL_IMAGE_H

#include <orrery/plugin.h>

typedef struct orr_image {
    void *handle;          /* null if nothing is open */
    int copy;              /* the file in memory that it was opened from */
    struct link_map *link; /* the dynamic loader's record of it */
    uintptr_t base;
    size_t extent;
    uint64_t hash; /* of the file */
    uint64_t inode;
    int64_t modified_ns;
    char globals[200]; /* its mutable ones, with commas */
} orr_image;

/* Opens a checked, private copy of the file, so that neither a half-written build nor a later one
 * can harm the process. */
orr_status orr_image_open(orr_image *image, const char *path, const orr_plugin **descriptor);

void orr_image_close(orr_image *image);

static inline bool orr_image_holds(const orr_image *image, const void *address)
{
    return (uintptr_t)address - image->base < image->extent;
}

/* The copy dies with the process, so one that is about to dump core leads debuggers to the file. */
void orr_image_point_to(const orr_image *image, const char *path);

#endif

/* A plugin's code in memory. */
#ifndef KERNEL_IMAGE_H
#define KERNEL_IMAGE_H

#include <orrery/plugin.h>

typedef struct orr_image {
    void *handle; /* null if nothing is open */
    int copy;     /* the file in memory that it was opened from */
} orr_image;

/* Opens a checked, private copy of the file, so that neither a half-written build nor a later one
 * can harm the process. */
orr_status orr_image_open(orr_image *image, const char *path, const orr_plugin **descriptor);

void orr_image_close(orr_image *image);

#endif

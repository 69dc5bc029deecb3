/* The pages and the JavaScript client, which the build embeds. */
#ifndef INSPECTOR_FILES_H
#define INSPECTOR_FILES_H

#include "embedded.h"

/* Null if nothing is served at that path. */
const embedded_file *files_find(const char *path);

const char *files_type_of(const embedded_file *file);

#endif

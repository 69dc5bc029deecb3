/* Where the parts of this Orrery are. They are found from the program's own path, so a build tree
 * or an installed tree works wherever it is moved. */
#ifndef TOOLS_HOME_H
#define TOOLS_HOME_H

#include <limits.h>
#include <stdbool.h>

typedef enum home_part {
    HOME_HEADERS, /* the folder for -I */
    HOME_LIBRARY, /* the folder for -L */
    HOME_PLUGINS,
    HOME_PART_COUNT,
} home_part;

/* Each gives an absolute path; or says why it cannot, and returns false. */
bool home_find_program(char path[PATH_MAX]);
bool home_find(home_part part, char path[PATH_MAX]);

#endif

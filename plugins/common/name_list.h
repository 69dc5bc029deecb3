/* The names that there are, for a message about one that there is not. */
#ifndef COMMON_NAME_LIST_H
#define COMMON_NAME_LIST_H

#include <stdio.h>
#include <string.h>

enum {
    NAME_LIST_ROOM = 400
};

/* All zero is empty. */
typedef struct name_list {
    char text[NAME_LIST_ROOM + sizeof "..."];
    size_t used;
} name_list;

/* One that grows too long is cut, and ends with "...". */
static inline void name_list_add(name_list *list, const char *name)
{
    if (list->used >= NAME_LIST_ROOM)
        return;
    list->used += (size_t)snprintf(list->text + list->used, NAME_LIST_ROOM - list->used, "%s%s",
                                   list->used ? ", " : "", name);
    if (list->used >= NAME_LIST_ROOM)
        memcpy(list->text + NAME_LIST_ROOM - 1, "...", sizeof "...");
}

static inline const char *name_list_text(const name_list *list)
{
    return list->used ? list->text : "none";
}

#endif

#include "shelf.h"

#include <stdlib.h>
#include <string.h>

static void forget(fact **list, const char *path)
{
    while (*list && strcmp((*list)->name, path) != 0)
        list = &(*list)->next;
    fact *found = *list;
    if (found)
        *list = found->next;
    free(found);
}

static void note(shelf *s, const char *path, const char *text, bool replaces)
{
    pthread_mutex_lock(&s->lock);
    const fact *known = fact_find(s->written, FACT_FILE, path);
    known = known ? known : fact_find(s->unwritten, FACT_FILE, path);
    if (!known || (replaces && !fact_has_value(known, text))) {
        s->has_change |= known != NULL;
        forget(&s->written, path);
        forget(&s->unwritten, path);
        s->has_failed |= !fact_add(&s->unwritten, FACT_FILE, path, strlen(path), text);
        s->has_news = true;
    }
    pthread_mutex_unlock(&s->lock);
}

const char *shelf_note(void *user, const char *path, const char *text)
{
    note(user, path, text, true);
    return text;
}

void shelf_inherit(shelf *s, const char *path, const char *text)
{
    note(s, path, text, false);
}

static void move_all(fact **to, fact **from)
{
    while (*from) {
        fact *f = *from;
        *from = f->next;
        f->next = *to;
        *to = f;
    }
}

shelf_news shelf_take(shelf *s)
{
    if (!s->has_news)
        return (shelf_news){0};
    pthread_mutex_lock(&s->lock);
    shelf_news news = {.has_change = s->has_change, .has_failed = s->has_failed};
    for (const fact *f = s->unwritten; f; f = f->next)
        news.has_failed |= !fact_add(&news.files, FACT_FILE, f->name, strlen(f->name), f->value);
    move_all(&s->written, &s->unwritten);
    s->has_news = s->has_change = s->has_failed = false;
    pthread_mutex_unlock(&s->lock);
    return news;
}

void shelf_doubt(shelf *s)
{
    pthread_mutex_lock(&s->lock);
    move_all(&s->unwritten, &s->written);
    s->has_news = true;
    pthread_mutex_unlock(&s->lock);
}

void shelf_free(shelf *s)
{
    fact_free_all(&s->written);
    fact_free_all(&s->unwritten);
}

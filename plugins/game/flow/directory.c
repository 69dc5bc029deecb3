#include "directory.h"

static uint32_t first_place(const flow_self *self, uint64_t account)
{
    return (uint32_t)(account * UINT64_C(0x9e3779b97f4a7c15) >> 32) % self->directory->count;
}

static void enter(const flow_self *self, const soul *s)
{
    directory_place *places = self->directory->rows;
    uint32_t at = first_place(self, s->account);
    while (places[at].owner)
        at = (at + 1) % self->directory->count;
    places[at].owner = orr_owner_id(s->handle);
    self->notes->taken++;
}

/* Gives false for want of memory. */
static bool make(const flow_self *self)
{
    if (self->orr->resize(self->orr, self->directory, 4 * self->roster->count) != ORR_OK)
        return false;
    memset(self->directory->rows, 0, self->directory->count * sizeof(directory_place));
    self->notes->taken = 0;
    EACH_SOUL (s, self)
        enter(self, s);
    return true;
}

static bool is_usable(const flow_self *self)
{
    return 2 * self->notes->taken < self->directory->count;
}

soul *directory_find(const flow_self *self, uint64_t account)
{
    if (!is_usable(self) && !make(self)) {
        EACH_SOUL (s, self)
            if (s->account == account)
                return s;
        return NULL;
    }
    const directory_place *places = self->directory->rows;
    for (uint32_t at = first_place(self, account); places[at].owner;
         at = (at + 1) % self->directory->count) {
        soul *s = (soul *)self->roster->rows + places[at].owner;
        if (s->handle && s->account == account)
            return s;
    }
    return NULL;
}

uint32_t directory_free_owner(const flow_self *self)
{
    const soul *all = self->roster->rows;
    uint32_t owner = self->notes->least_free ? self->notes->least_free : 1;
    while (owner < self->roster->count && all[owner].handle)
        owner++;
    return self->notes->least_free = owner;
}

void directory_add(const flow_self *self, const soul *s)
{
    if (is_usable(self))
        enter(self, s);
}

void directory_remove(const flow_self *self, const soul *s)
{
    if (orr_owner_id(s->handle) < self->notes->least_free)
        self->notes->least_free = orr_owner_id(s->handle);
}

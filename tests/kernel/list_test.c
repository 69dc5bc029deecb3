#include "kernel/kernel.h"
#include "probe.h"

typedef struct word {
    uint32_t value;
} word;

ORR_TYPE(word_type, word, ORR_FIELD(word, value, ORR_U32));

typedef struct page {
    uint32_t number;
    orr_list words;
} page;

ORR_TYPE(page_type, page, ORR_FIELD(page, number, ORR_U32),
         ORR_FIELD(page, words, ORR_LIST, .type = &word_type));

typedef struct book {
    orr_list titles[2];
    page pages[2];
} book;

ORR_TYPE(book_type, book, ORR_FIELD(book, titles, ORR_STRING),
         ORR_FIELD(book, pages, ORR_STRUCT, .type = &page_type));

enum {
    BOOKS = 8,
    PLACES = 2 * BOOKS * 4, /* four lists in each book of two blocks */
};

typedef struct shelf_self {
    const orr_block *rows;
    const orr_block *columns;
} shelf_self;

static const orr_plugin shelf = {
    ORR_PLUGIN_HEAD,
    .name = "shelf",
    .self_bytes = sizeof(shelf_self),
    .blocks = ORR_TABLE(orr_block_info, ORR_BLOCK(shelf_self, rows, &book_type, .rows = BOOKS),
                        ORR_BLOCK(shelf_self, columns, &book_type, .rows = BOOKS,
                                  .layout = ORR_LAYOUT_COLUMNS, .state_class = ORR_CLASS_LOCAL)),
};

static orr_list *list_at(const orr_context *orr, size_t place)
{
    const shelf_self *self = orr->self;
    const size_t row = place / 4 % BOOKS;
    book *whole = (book *)self->rows->rows + row;
    orr_list *titles = whole->titles;
    page *pages = whole->pages;
    if (place >= PLACES / 2) {
        titles = (orr_list *)orr_column(self->columns, offsetof(book, titles)) + 2 * row;
        pages = (page *)orr_column(self->columns, offsetof(book, pages)) + 2 * row;
    }
    return place % 4 < 2 ? &titles[place % 2] : &pages[place % 2].words;
}

static size_t heap_bytes(const rig *r)
{
    return r->kernel->lists.heap.used;
}

Test(kernel_list, items_are_copied_and_end_with_a_nul)
{
    rig *r = rig_start("", NULL);
    orr_context *orr = r->orr;
    char text[] = "hello there";
    orr_list list;
    ASSERT_OK(orr->store_list(orr, text, 5, &list));
    text[0] = 'j';
    cr_assert(list.bytes == 5);
    cr_assert_str_eq(orr->list_items(orr, list), "hello");

    ASSERT_OK(orr->store_list(orr, NULL, 0, &list));
    cr_assert(list.place == 0 && list.bytes == 0);
    cr_assert_str_eq(orr->list_items(orr, list), "");
    rig_stop(r);
}

Test(kernel_list, a_list_can_be_made_from_another_while_the_heap_moves)
{
    rig *r = rig_start("", NULL);
    orr_context *orr = r->orr;
    orr_list list;
    ASSERT_OK(orr->store_list(orr, "handed down", 11, &list));
    for (int i = 0; i < 10000; i++)
        ASSERT_OK(orr->store_list(orr, orr->list_items(orr, list), list.bytes, &list));
    cr_assert_str_eq(orr->list_items(orr, list), "handed down");
    rig_stop(r);
}

Test(kernel_list, forged_null_and_huge_lists_are_refused)
{
    rig *r = rig_start("", NULL);
    orr_context *orr = r->orr;
    orr_list list;
    ASSERT_OK(orr->store_list(orr, "real", 4, &list));
    cr_assert(!orr->list_items(orr, (orr_list){list.place, 3}));
    cr_assert(!orr->list_items(orr, (orr_list){list.place + 1, 4}));
    cr_assert(!orr->list_items(orr, (orr_list){UINT32_MAX - 7, UINT32_MAX}));
    ASSERT_FAILS(orr->store_list(orr, NULL, 4, &list), ORR_INVALID, "null");
    ASSERT_FAILS(orr->store_list(orr, "", SIZE_MAX, &list), ORR_LIMIT, "1024 MiB");
    rig_stop(r);
}

Test(kernel_list, collection_keeps_what_any_block_holds_and_bounds_the_heap)
{
    static unsigned char filler[32768];
    rig *r = rig_start("", PLUGINS(&shelf));
    orr_context *orr = context_of(r, "shelf");
    struct {
        uint32_t bytes;
        unsigned char letter;
    } model[PLACES] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 1500; step++) {
        const size_t place = rig_random(&seed, PLACES);
        const size_t other = rig_random(&seed, PLACES);
        if (step % 4 == 0) {
            *list_at(orr, place) = *list_at(orr, other);
            model[place] = model[other];
        } else {
            model[place].bytes =
                (uint32_t)(rig_random(&seed, sizeof filler / sizeof(word)) * sizeof(word));
            model[place].letter = (unsigned char)step;
            memset(filler, step, sizeof filler);
            ASSERT_OK(orr->store_list(orr, filler, model[place].bytes, list_at(orr, place)));
        }
        rig_frames(r, 1);
        cr_assert(heap_bytes(r) < 6 * ORR_MIB);
        for (size_t i = 0; step % 25 == 0 && i < PLACES; i++) {
            const void *items = orr->list_items(orr, *list_at(orr, i));
            memset(filler, model[i].letter, model[i].bytes);
            cr_assert(list_at(orr, i)->bytes == model[i].bytes && items &&
                      memcmp(items, filler, model[i].bytes) == 0);
        }
    }
    rig_stop(r);
}

static uint64_t hash_after_garbage(int pieces)
{
    static const char garbage[65536];
    rig *r = rig_start("", PLUGINS(&shelf));
    orr_context *orr = context_of(r, "shelf");
    for (int i = 0; i < pieces; i++)
        ASSERT_OK(orr->store_list(orr, garbage, sizeof garbage, &(orr_list){0}));
    ASSERT_OK(orr->store_list(orr, "kept", 4, list_at(orr, 0)));
    *list_at(orr, 1) = *list_at(orr, 0);
    rig_frames(r, 1);
    cr_assert(heap_bytes(r) < ORR_MIB && list_at(orr, 0)->place == list_at(orr, 1)->place);
    const uint64_t hash = rig_hash(r);
    ASSERT_OK(orr->store_list(orr, "kelp", 4, list_at(orr, 0)));
    cr_assert(rig_hash(r) != hash);
    rig_stop(r);
    return hash;
}

Test(kernel_list, the_hash_takes_the_items_and_not_their_place)
{
    cr_assert(hash_after_garbage(0) == hash_after_garbage(3));
    cr_assert(hash_after_garbage(0) == hash_after_garbage(40));
}

#include "interest.h"

enum {
    MAX_SQUARES = 256, /* each way */
    SQUARES_IN_RADIUS = 4,
    MAX_SHRINKS = 8,
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void fit_grid(interest *in, const scene *s, orr_fixed radius)
{
    int64_t right = INT32_MIN;
    int64_t bottom = INT32_MIN;
    int64_t left = INT32_MAX;
    int64_t top = INT32_MAX;
    ARRAY_EACH (p, s->spots) {
        left = least(left, p->at.x);
        top = least(top, p->at.y);
        right = greatest(right, p->at.x);
        bottom = greatest(bottom, p->at.y);
    }
    const int64_t width = greatest(right - left, 0);
    const int64_t height = greatest(bottom - top, 0);
    unsigned shift = 0;
    while (INT64_C(2) << shift <= radius / SQUARES_IN_RADIUS ||
           greatest(width, height) >> shift >= MAX_SQUARES)
        shift++;
    in->left = left;
    in->top = top;
    in->shift = shift;
    in->columns = (width >> shift) + 1;
    in->rows = (height >> shift) + 1;
}

static size_t square_of(const interest *in, orr_point at)
{
    return (size_t)(((at.y - in->top) >> in->shift) * in->columns +
                    ((at.x - in->left) >> in->shift));
}

bool interest_index(interest *in, const scene *s, orr_fixed radius)
{
    fit_grid(in, s, radius);
    const uint32_t squares = (uint32_t)(in->columns * in->rows);
    const uint32_t words = s->objects.count / 64 + 1;
    if (!ARRAY_RESERVE(in->starts, squares + 2) || !ARRAY_RESERVE(in->spots, s->spots.count + 1) ||
        !ARRAY_RESERVE(in->found, s->spots.count + 1) || !ARRAY_RESERVE(in->marks, words) ||
        !ARRAY_RESERVE(in->marked_words, words / 64 + 1))
        return false;
    in->marked_words.count = words / 64 + 1;

    /* Counted two places on, summed, and then moved back by one as the spots are dealt. */
    uint32_t *starts = memset(in->starts.items, 0, (squares + 2) * sizeof *starts);
    ARRAY_EACH (p, s->spots)
        starts[square_of(in, p->at) + 2]++;
    for (uint32_t i = 2; i < squares + 2; i++)
        starts[i] += starts[i - 1];
    ARRAY_EACH (p, s->spots)
        in->spots.items[starts[square_of(in, p->at) + 1]++] = *p;
    return true;
}

void interest_include(interest *in, uint32_t id)
{
    in->marks.items[id / 64] |= UINT64_C(1) << id % 64;
    in->marked_words.items[id / 4096] |= UINT64_C(1) << id / 64 % 64;
}

/* The squares of one row lie together. Each spot is written, and kept only if it is near. */
static uint32_t gather(const interest *in, orr_point centre, int64_t radius)
{
    const int64_t first = greatest((centre.x - radius - in->left) >> in->shift, 0);
    const int64_t last = least((centre.x + radius - in->left) >> in->shift, in->columns - 1);
    const int64_t last_row = least((centre.y + radius - in->top) >> in->shift, in->rows - 1);
    uint32_t *found = in->found.items;
    uint32_t count = 0;
    for (int64_t row = greatest((centre.y - radius - in->top) >> in->shift, 0);
         row <= last_row && first <= last; row++) {
        const uint32_t *starts = in->starts.items + row * in->columns;
        const spot *end = in->spots.items + starts[last + 1];
        for (const spot *p = in->spots.items + starts[first]; p < end; p++) {
            const int64_t dx = (int64_t)p->at.x - centre.x;
            const int64_t dy = (int64_t)p->at.y - centre.y;
            found[count] = p->id;
            count += dx * dx + dy * dy <= radius * radius;
        }
    }
    return count;
}

static void read_marks(interest *in)
{
    uint32_t *found = in->found.items;
    for (uint32_t group = 0; group < in->marked_words.count; group++) {
        for (uint64_t words = in->marked_words.items[group]; words; words &= words - 1) {
            const uint32_t word = group * 64 + (uint32_t)__builtin_ctzll(words);
            for (uint64_t marks = in->marks.items[word]; marks; marks &= marks - 1)
                *found++ = word * 64 + (uint32_t)__builtin_ctzll(marks);
            in->marks.items[word] = 0;
        }
        in->marked_words.items[group] = 0;
    }
    in->found.count = (uint32_t)(found - in->found.items);
}

void interest_find(interest *in, orr_point centre, orr_fixed radius, uint32_t most)
{
    int64_t reach = radius;
    uint32_t count = gather(in, centre, reach);
    for (int tries = 0; count > most && tries < MAX_SHRINKS; tries++) {
        reach = count > 4 * (uint64_t)most ? reach / 2 : reach * 3 / 4;
        count = gather(in, centre, reach);
    }
    for (uint32_t i = 0; i < count && i < most; i++)
        interest_include(in, in->found.items[i]);
    read_marks(in);
}

void interest_free(interest *in)
{
    free(in->starts.items);
    free(in->spots.items);
    free(in->marks.items);
    free(in->marked_words.items);
    free(in->found.items);
    *in = (interest){0};
}

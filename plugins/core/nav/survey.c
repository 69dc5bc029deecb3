/* A cell's eight neighbours are looked at together, one in each lane of a vector. These are the
 * compiler's own vectors, which it builds from whatever the target has. */
#include "survey.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "marks are split into 16-bit lanes");

typedef uint16_t lanes __attribute__((vector_size(16)));
typedef int16_t signed_lanes __attribute__((vector_size(16)));
typedef uint32_t four_marks __attribute__((vector_size(16)));

/* Each set has a bit for each direction. */
typedef struct survey {
    lanes offers;        /* each neighbour's cost, if it stepped into this cell */
    uint8_t improved;    /* the neighbours for which that is better than what they have */
    uint8_t first_steps; /* the neighbours through which this cell has the cost that it has */
} survey;

static inline four_marks load_marks(const sheet_mark *first)
{
    four_marks loaded;
    memcpy(&loaded, first, sizeof loaded);
    return loaded;
}

static inline lanes step_costs(lanes low_halves)
{
    const lanes lengths = {STRAIGHT_LENGTH, DIAGONAL_LENGTH, STRAIGHT_LENGTH, DIAGONAL_LENGTH,
                           STRAIGHT_LENGTH, DIAGONAL_LENGTH, STRAIGHT_LENGTH, DIAGONAL_LENGTH};
    return lengths * ((low_halves >> MARK_PACE_SHIFT & MARK_PACE_BITS) + 1);
}

/* Turns two vectors of truths into two sets, in the low and the high byte. */
static inline uint32_t as_sets(signed_lanes low, signed_lanes high)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16((__m128i)low, (__m128i)high));
#else
    const lanes bits = {1, 2, 4, 8, 16, 32, 64, 128};
    const lanes both = ((lanes)low & bits) | ((lanes)high & bits << 8);
    uint64_t halves[2];
    memcpy(halves, &both, sizeof halves);
    return (uint32_t)((halves[0] | halves[1]) * UINT64_C(0x0001000100010001) >> 48);
#endif
}

static inline survey survey_around(const sheet_mark *mark, size_t stride)
{
    const four_marks above = load_marks(mark - stride - 1);
    const four_marks level = load_marks(mark - 1);
    const four_marks below = load_marks(mark + stride - 1);

    /* Clockwise from east and from south-east. Interleaved, they are in the order of directions. */
    const four_marks upright = __builtin_shufflevector(below, above, 1, 1, 5, 5);
    const four_marks sides = __builtin_shufflevector(level, upright, 2, 0, 4, 6);
    const four_marks straight = __builtin_shufflevector(sides, sides, 0, 2, 1, 3);
    const four_marks diagonal = __builtin_shufflevector(below, above, 2, 0, 4, 6);
    const lanes costs = (lanes)(straight >> 16 | (diagonal & 0xffff0000));
    const lanes low_halves = (lanes)((straight & 0xffff) | diagonal << 16);
    const lanes own = (lanes)level;
    const lanes own_low_half = __builtin_shufflevector(own, own, 2, 2, 2, 2, 2, 2, 2, 2);
    const lanes own_cost = __builtin_shufflevector(own, own, 3, 3, 3, 3, 3, 3, 3, 3);

    const lanes offers = own_cost + step_costs(low_halves);
    const signed_lanes is_improved = (signed_lanes)((offers - costs) | low_halves) < 0;
    const signed_lanes is_on_way = costs + step_costs(own_low_half) == own_cost;
    const uint32_t sets = as_sets(is_improved, is_on_way);

    /* An unreached neighbour's cost means nothing, and it always counts as improved. */
    return (survey){offers, (uint8_t)(sets & *mark), (uint8_t)(sets >> 8 & ~sets & *mark)};
}

static inline orr_direction first_step(const survey *around)
{
    return (orr_direction)__builtin_ctz(around->first_steps | 1U << ORR_NOWHERE);
}

orr_direction survey_step(const sheet *on, uint32_t place)
{
    const survey around = survey_around(on->marks + place, on->stride);
    return first_step(&around);
}

/* The sets of eight places are walked as one word. The end of that loop is mispredicted, and this
 * way it comes an eighth as often. */
static void list_offers(const sheet *on, const queue_batch *batch, const uint16_t *costs,
                        const uint8_t *improved, offer_list *offers)
{
    const size_t places = batch->count;
    size_t count = 0;
    for (size_t first = 0; first < places; first += sizeof(uint64_t)) {
        uint64_t left;
        memcpy(&left, improved + first, sizeof left);
        for (; left; left &= left - 1) {
            const size_t lane = first * ORR_NOWHERE + (unsigned)__builtin_ctzll(left);
            offers->places[count] =
                batch->places[lane / ORR_NOWHERE] + on->offsets[lane % ORR_NOWHERE];
            offers->costs[count++] = costs[lane];
        }
    }
    offers->count = count;
}

void survey_batch(const sheet *on, const queue_batch *batch, bool marks_steps, offer_list *offers)
{
    sheet_mark *marks = on->marks;
    const size_t stride = on->stride;
    const size_t count = batch->count;
    uint16_t costs[MOST_OFFERS];
    uint8_t improved[QUEUE_CHUNK + sizeof(uint64_t)];
    for (size_t i = 0; i < count; i++) {
        sheet_mark *mark = marks + batch->places[i];
        const survey around = survey_around(mark, stride);
        memcpy(costs + i * ORR_NOWHERE, &around.offers, sizeof around.offers);
        improved[i] = around.improved;
        if (marks_steps)
            *(orr_direction *)mark = first_step(&around); /* the low byte: MARK_MOVES */
    }
    memset(improved + count, 0, sizeof(uint64_t));
    list_offers(on, batch, costs, improved, offers);
}

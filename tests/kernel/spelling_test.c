/* Which known name a misspelt one is taken for. */
#include "plugins/common/spelling.h"
#include "probe.h"

static const char *nearest(const char *typed, size_t typed_bytes)
{
    static const char *const names[] = {"x", "speed", "seed", "count", "counts", "max_catch_up"};
    const char *found = "";
    size_t best = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (spelling_is_nearer(typed, typed_bytes, names[i], &best))
            found = names[i];
    return found;
}

Test(spelling, the_name_with_the_fewest_slips_is_meant_and_a_far_one_is_not)
{
    static const char *const cases[][2] = {
        {"cuont", "count"},    {"cont", "count"},  {"countsy", "counts"},
        {"sed", "seed"},       {"sxeed", "speed"}, {"mxa_cacth_pu", "max_catch_up"},
        {"mxa_cacth_pux", ""}, {"y", ""},          {"", ""},
        {"colour", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_str_eq(nearest(cases[i][0], strlen(cases[i][0])), cases[i][1], "%s", cases[i][0]);
    cr_assert_str_eq(nearest("cuont.more", 5), "count");
}

Test(spelling, a_name_of_more_than_127_bytes_is_never_meant)
{
    char name[129] = "";
    memset(name, 'a', 127);
    cr_assert(spelling_is_nearer(name, 126, name, &(size_t){0}));
    name[127] = 'a';
    cr_assert(!spelling_is_nearer(name, 127, name, &(size_t){0}));
}

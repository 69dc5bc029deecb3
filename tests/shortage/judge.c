#include "judge.h"

#include <stdio.h>

static uint64_t hash_of(const attempt *a)
{
    orr_context *host = orr_kernel_context(a->kernel);
    const orr_reflect *reflect = host->lookup(host, ORR_REFLECT_ID, sizeof *reflect);
    uint64_t hash = 0;
    return reflect && reflect->hash(reflect, &hash) == ORR_OK ? hash : 0;
}

static void destroy(attempt *a)
{
    orr_kernel_destroy(a->kernel);
    a->kernel = NULL;
}

static orr_status rehearse(attempt *a, bool makes_change, uint64_t *hash)
{
    const trial *t = a->trial;
    ORR_TRY(t->prepare ? t->prepare(a) : ORR_OK);
    ORR_TRY(t->reset ? t->reset(a) : ORR_OK);
    ORR_TRY(makes_change ? t->change(a) : ORR_OK);
    ORR_TRY(t->act(a));
    *hash = hash_of(a);
    destroy(a);
    return *hash ? ORR_OK : ORR_FAILED;
}

/* The libraries keep some of what they first take, so the holdings are counted last. */
orr_status judge_set_standard(attempt *a, standard *s)
{
    const trial *t = a->trial;
    ORR_TRY(t->change ? rehearse(a, false, &s->unchanged_hash) : ORR_OK);
    ORR_TRY(rehearse(a, t->change, &s->hash));
    s->holdings = famine_count();
    return t->prepare ? t->prepare(a) : ORR_OK;
}

verdict judge_blame(const attempt *a, const char *what, const char *detail)
{
    fprintf(stderr, "%s, request %ld: %s%s\n", a->trial->name, a->refused, what, detail);
    return FAULTY;
}

static verdict judge_error(const attempt *a, orr_status status)
{
    if (status == ORR_INVALID)
        return judge_blame(a, "the status blames the input: ", orr_last_error());
    return trial_blames_memory(orr_last_error()) || a->has_complained
               ? REPORTED
               : judge_blame(a, "the error hides its cause: ", orr_last_error());
}

static verdict judge_refusal(attempt *a, const standard *s, orr_status status)
{
    if (judge_error(a, status) == FAULTY)
        return FAULTY;
    if (a->trial->act(a) != ORR_OK)
        return judge_blame(a, "the old builds do not run: ", orr_last_error());
    if (hash_of(a) != s->unchanged_hash)
        return judge_blame(a, "a refused change has altered the hash; ", a->complaint);
    if (a->trial->change(a) != ORR_OK || a->trial->act(a) != ORR_OK)
        return judge_blame(a, "a second try fails: ", orr_last_error());
    return REPORTED;
}

static verdict judge_run(const attempt *a, const standard *s, orr_status status)
{
    if (status != ORR_OK)
        return judge_error(a, status);
    if (a->has_complained)
        return REPORTED;
    return hash_of(a) == s->hash ? UNHARMED
                                 : judge_blame(a, "it goes on, with another hash; ", a->complaint);
}

static bool leaks(const attempt *a, famine_holdings before)
{
    const famine_holdings now = famine_count();
    char text[128];
    if (now.blocks <= before.blocks && now.mapped_bytes <= before.mapped_bytes &&
        now.descriptors <= before.descriptors && now.threads <= before.threads)
        return false;
    snprintf(text, sizeof text, "%ld blocks, %ld mapped bytes, %ld descriptors and %ld threads",
             now.blocks - before.blocks, now.mapped_bytes - before.mapped_bytes,
             now.descriptors - before.descriptors, now.threads - before.threads);
    judge_blame(a, "it leaks ", text);
    return true;
}

verdict judge_attempt(attempt *a, const standard *s, famine_plan plan, long *requests)
{
    const trial *t = a->trial;
    if (t->reset && t->reset(a) != ORR_OK)
        return judge_blame(a, "its files cannot be put back", "");
    plan.spares_libraries = t->spares_libraries;
    famine_begin(plan);
    const orr_status refusal = t->change ? t->change(a) : ORR_OK;
    const orr_status status = refusal == ORR_OK ? t->act(a) : refusal;
    *requests = famine_end();
    const verdict v = refusal == ORR_OK ? judge_run(a, s, status) : judge_refusal(a, s, refusal);
    destroy(a);
    return leaks(a, s->holdings) ? FAULTY : v;
}

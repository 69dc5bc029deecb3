/* get */
#include "command.h"
#include "errand.h"
#include "path.h"
#include "quote.h"

#include <inttypes.h>

/* A listing is written on the frame thread, so these bound its stall. */
enum {
    MAX_ENTRIES = 4096,
    MAX_LISTING_BYTES = 1 << 20,
};

typedef struct listing {
    walk walk;
    FILE *out;
    bool is_json;
    uint32_t entries;
    bool is_cut;
} listing;

static orr_status begin_entry(listing *l)
{
    if (l->entries == MAX_ENTRIES || ftell(l->out) > MAX_LISTING_BYTES) {
        l->is_cut = true;
        return ORR_LIMIT;
    }
    if (l->is_json) {
        fputs(l->entries ? ", " : "{\"values\": {", l->out);
        quote_json(l->out, l->walk.path);
        fputs(": ", l->out);
    } else {
        fputs(l->walk.path, l->out);
    }
    l->entries++;
    return ORR_OK;
}

static orr_status put_leaf(walk *w, const leaf *found)
{
    listing *l = (listing *)w;
    value_style style = l->is_json ? VALUE_JSON : VALUE_BARE;
    if (w->is_listing) {
        ORR_TRY(begin_entry(l));
        fputs(l->is_json ? "" : " = ", l->out);
        style = l->is_json || found->is_setting ? style : VALUE_QUOTED;
    } else if (l->is_json) {
        fputs("{\"path\": ", l->out);
        quote_json(l->out, w->path);
        fputs(", \"value\": ", l->out);
    }
    l->is_cut |= !value_print(w->orr, l->out, found->value, style);
    fputs(l->is_json ? "" : "\n", l->out);
    return ORR_OK;
}

static orr_status put_rows(walk *w, uint64_t count)
{
    listing *l = (listing *)w;
    ORR_TRY(begin_entry(l));
    if (l->is_json)
        fprintf(l->out, "{\"rows\": %" PRIu64 "}", count);
    else if (count == 0)
        fputs(" is empty\n", l->out);
    else
        fprintf(l->out, " has %" PRIu64 " row%s\n", count, count == 1 ? "" : "s");
    return ORR_OK;
}

static orr_status list(orr_context *orr, void *data)
{
    const command *call = data;
    listing l = {{orr, .on_leaf = put_leaf, .on_rows = put_rows},
                 call->out,
                 .is_json = call->request.is_json};
    const orr_status status =
        path_walk(&l.walk, call->request.count ? call->request.operands[0] : "");
    if (status != ORR_OK && !(status == ORR_LIMIT && l.is_cut))
        return status;
    if (l.is_json && l.walk.is_listing)
        fputs(l.entries ? "}" : "{\"values\": {}", l.out);
    if (l.is_json)
        fputs(l.is_cut ? ", \"cut\": true}\n" : "}\n", l.out);
    else if (l.is_cut)
        fputs("(cut short: there is more than one answer holds)\n", l.out);
    return ORR_OK;
}

orr_status get_values(command *call)
{
    return errand_run(call->orr, list, call);
}

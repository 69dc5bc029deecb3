/* The plugin: its state, its turns, and what it does as entities and plugins end. */
#include "agenda.h"
#include "entity_rows.h"
#include "ledger.h"
#include "obligation.h"
#include "upkeep.h"

ORR_TYPE(report_type, dust_report,
         ORR_FIELD(dust_report, supply, ORR_I64, .flags = ORR_GAUGE,
                   .help = "Dust that exists: minted less burned."),
         ORR_FIELD(dust_report, obligations, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Obligations in force."));

ORR_TYPE(books_type, dust_books,
         ORR_FIELD(dust_books, treasury, ORR_I64, .flags = ORR_GAUGE,
                   .help = "Dust in the treasury."),
         ORR_FIELD(dust_books, minted, ORR_I64, .flags = ORR_COUNTER, .help = "Dust made."),
         ORR_FIELD(dust_books, burned, ORR_I64, .flags = ORR_COUNTER, .help = "Dust destroyed."),
         ORR_FIELD(dust_books, paid, ORR_I64, .flags = ORR_COUNTER,
                   .help = "Dust paid as upkeep and on obligations."),
         ORR_FIELD(dust_books, defaults, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Payments that fell short."),
         ORR_FIELD(dust_books, accounts, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Living entities that have been paid something."));

ORR_TYPE(round_type, upkeep_round, ORR_FIELD(upkeep_round, period_ns, ORR_I64),
         ORR_FIELD(upkeep_round, number, ORR_I64), ORR_FIELD(upkeep_round, rows, ORR_U32),
         ORR_FIELD(upkeep_round, charged, ORR_U32));

ORR_TYPE(serial_type, dust_serial, ORR_FIELD(dust_serial, last, ORR_U64));

ORR_TYPE(account_type, dust_account, ORR_FIELD(dust_account, balance, ORR_I64),
         ORR_FIELD(dust_account, holder, ORR_HANDLE),
         ORR_FIELD(dust_account, first_obligation, ORR_U32));

ORR_TYPE(obligation_type, dust_obligation, ORR_FIELD(dust_obligation, handle, ORR_HANDLE),
         ORR_FIELD(dust_obligation, payer, ORR_HANDLE),
         ORR_FIELD(dust_obligation, payee, ORR_HANDLE), ORR_FIELD(dust_obligation, maker, ORR_U64),
         ORR_FIELD(dust_obligation, amount, ORR_I64),
         ORR_FIELD(dust_obligation, period_ns, ORR_I64),
         ORR_FIELD(dust_obligation, previous, ORR_U32), ORR_FIELD(dust_obligation, next, ORR_U32),
         ORR_FIELD(dust_obligation, place, ORR_U32));

AGENDA_TYPE(due_type);

ORR_TYPE(shortfall_type, orr_shortfall, ORR_FIELD(orr_shortfall, entity, ORR_HANDLE),
         ORR_FIELD(orr_shortfall, obligation, ORR_HANDLE),
         ORR_FIELD(orr_shortfall, unpaid, ORR_I64));

static orr_status settle_estates(orr_context *orr, void *payload, uint32_t bytes)
{
    const dust_self *self = orr->self;
    const orr_entity *dying = payload;
    for (size_t i = 0; i < bytes / sizeof *dying; i++) {
        if (entity_rows_has(self->accounts, dying[i])) {
            ledger_close_account(self, dying[i]);
            ORR_TRY(obligation_end_owed_by(orr, dying[i]));
        }
    }
    return ORR_OK;
}

static orr_status forget_plugin(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    return obligation_end_made_by(orr, *(orr_context **)payload);
}

static void pass_over(void *user, const orr_plugin_view *view)
{
    (void)user;
    (void)view;
}

static orr_status attach(orr_context *orr)
{
    dust_self *self = orr->self;
    self->owes_warning =
        self->reflect->turns(self->reflect, ORR_PHASE_SERVICING, pass_over, NULL) == ORR_CLOSED;
    if (self->upkeep > 0)
        obligation_warn_if_unserviced(orr);
    ORR_TRY(entity_rows_listen(orr, "settle_estates"));
    return orr->listen(orr, ORR_HOOK_PLUGIN_STOPPED, orr->callback(orr, "forget_plugin"), 0, 0);
}

static orr_status restored(orr_context *orr)
{
    ((dust_self *)orr->self)->is_swept = false;
    return ORR_OK;
}

static orr_status collect(orr_context *orr)
{
    ORR_TRY(ledger_sweep(orr));
    ORR_TRY(upkeep_collect(orr));
    return obligation_collect(orr);
}

static orr_status audit(orr_context *orr)
{
    const dust_self *self = orr->self;
    return self->audit ? ledger_audit(orr) : ORR_OK;
}

static orr_status measure(orr_context *orr)
{
    const dust_self *self = orr->self;
    *self->report = (dust_report){.supply = self->books->minted - self->books->burned,
                                  .obligations = self->schedule->count};
    return ORR_OK;
}

static const orr_dust functions = {
    .balance = ledger_balance,
    .mint = ledger_mint,
    .burn = ledger_burn,
    .transfer = ledger_transfer,
    .oblige = obligation_make,
    .cancel = obligation_cancel,
};

static const orr_setting settings[] = {
    ORR_SETTING(dust_self, upkeep, ORR_SETTING_INT, "0",
                "What every account pays to the treasury in each period.", .min = "0"),
    ORR_SETTING(dust_self, upkeep_period, ORR_SETTING_DURATION, "10s", "How often upkeep is due.",
                .min = "1ms"),
    ORR_SETTING(dust_self, audit, ORR_SETTING_BOOL, "off",
                "Add up every balance as each frame ends, and fail it if dust is not conserved."),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(dust_self, report, &report_type, .state_class = ORR_CLASS_LOCAL,
              .scope = ORR_SCOPE_WORLD),
    ORR_STATE(dust_self, books, &books_type, .scope = ORR_SCOPE_WORLD),
    ORR_STATE(dust_self, round, &round_type, .scope = ORR_SCOPE_WORLD),
    ORR_STATE(dust_self, serial, &serial_type),
    ORR_BLOCK(dust_self, accounts, &account_type, .layout = ORR_LAYOUT_COLUMNS,
              .scope = ORR_SCOPE_WORLD),
    ORR_BLOCK(dust_self, obligations, &obligation_type, .scope = ORR_SCOPE_WORLD, .rows = 1),
    ORR_BLOCK(dust_self, schedule, &due_type, .scope = ORR_SCOPE_WORLD),
    {0},
};

ORR_PLUGIN(.name = "dust", .version = "1.0",
           .help = "A ledger in which any entity can hold an account, with upkeep and an audit.",
           .scope = ORR_SCOPE_WORLD, .self_bytes = sizeof(dust_self), .settings = settings,
           .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_DUST_ID)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(dust_self, world, ORR_WORLD_ID),
                              ORR_NEED(dust_self, reflect, ORR_REFLECT_ID)),
           .events = ORR_TABLE(orr_event_info, ORR_EVENT(dust_self, defaulted, &shortfall_type)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(settle_estates, NULL),
                                  ORR_CALLBACK(forget_plugin, NULL)),
           .attach = attach, .on_frame_servicing = collect, .on_frame_cleanup = audit,
           .measure = measure, .restored = restored);

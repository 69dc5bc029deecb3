/* The plugin's life: when the socket opens and closes. */
#include "command.h"
#include "self.h"

#include <orrery/api/control.h>

static orr_status open_socket(orr_context *orr)
{
    control_self *self = orr->self;
    ORR_TRY(listener_open(orr, self->socket, &self->listener));
    const orr_status status = server_start(orr, self->listener.socket, &self->server);
    self->is_listening = status == ORR_OK;
    if (status == ORR_OK)
        orr->log(orr, ORR_LOG_INFO, "listening at %s", self->listener.path);
    else
        listener_close(&self->listener);
    return status;
}

/* Scripts would take whoever has a named socket for this server, so the run ends without it. */
static orr_status on_first_frame(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    control_self *self = orr->self;
    if (self->server || open_socket(orr) == ORR_OK)
        return ORR_OK;
    if (!self->socket[0]) {
        orr->log(orr, ORR_LOG_WARNING, "`orrery ctl` cannot reach this server: %s",
                 orr->error(orr));
        return server_start(orr, -1, &self->server);
    }
    return self->clock->fail(self->clock, orr->error(orr));
}

/* A kernel that is only being checked runs no post, and so leaves the socket to its server. */
static orr_status attach(orr_context *orr)
{
    control_self *self = orr->self;
    ORR_TRY(self->socket[0] ? listener_check(orr, self->socket) : ORR_OK);
    errand_open(&self->desk);
    const orr_status status = orr->frame->id == 0
                                  ? orr->post(orr, orr->callback(orr, "on_first_frame"), NULL, 0)
                                  : open_socket(orr);
    if (status != ORR_OK)
        errand_free(&self->desk);
    return status;
}

static orr_status detach(orr_context *orr)
{
    control_self *self = orr->self;
    errand_close(&self->desk, orr->frame->id);
    if (self->is_listening)
        listener_remove(&self->listener);
    if (self->server)
        server_stop(self->server);
    if (self->is_listening)
        listener_close(&self->listener);
    errand_free(&self->desk);
    return ORR_OK;
}

static orr_status connect_caller(const orr_control *control, int32_t *socket)
{
    orr_context *orr = control->slot.provider;
    const control_self *self = orr->self;
    return self->server
               ? server_connect(self->server, socket)
               : orr->fail(orr, ORR_CLOSED,
                           "control takes no commands yet; it begins with the first frame");
}

static const orr_control functions = {.connect = connect_caller};

ORR_PLUGIN(.name = "control", .version = "1.0",
           .help = "Takes the commands of `orrery ctl`, on a Unix socket.",
           .flags = ORR_PLUGIN_OBSERVER, .self_bytes = sizeof(control_self),
           .settings = ORR_TABLE(orr_setting,
                                 ORR_SETTING(control_self, socket, ORR_SETTING_PATH, NULL,
                                             "Where to listen. By default, in a private folder "
                                             "where `orrery ctl` looks.",
                                             .needs_restart = true)),
           .provides = ORR_TABLE(orr_provide,
                                 ORR_PROVIDE(functions, ORR_CONTROL_ID, .always = true)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(control_self, changes, ORR_CHANGES_ID),
                              ORR_NEED(control_self, clock, ORR_CLOCK_ID),
                              ORR_NEED(control_self, reflect, ORR_REFLECT_ID),
                              ORR_NEED(control_self, saves, ORR_SAVES_ID, .flags = ORR_OPTIONAL)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(on_first_frame, NULL),
                                  ORR_CALLBACK(on_errand, NULL), ORR_CALLBACK(on_write, NULL)),
           .attach = attach, .detach = detach, .pinned = "it holds the control socket");

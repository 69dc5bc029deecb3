#include "interfaces.h"

#include "connection.h"
#include "ledger.h"
#include "provider.h"

static net_self *self_of(const orr_slot *slot)
{
    return slot->provider->self;
}

static orr_status check_thread(const orr_slot *slot)
{
    return slot->provider->may_write(slot->provider, ORR_CLASS_LOCAL);
}

/* net.transports/1 */

static void end_links(net_self *self, const orr_port *port)
{
    EACH_CONNECTION (c, self)
        if (c->port == port)
            connection_end(self, c, WIRE_STOPPING, "the server is stopping");
    connection_flush_all(self);
}

static void remove_port(void *port)
{
    harbour_silence_port(port);
    end_links(harbour_port_owner(port), port);
    harbour_remove_port(port);
}

static orr_status add(const orr_transports *transports, const orr_transport *given, orr_port **port)
{
    net_self *self = self_of(&transports->slot);
    orr_context *caller = transports->slot.caller;
    orr_transport transport;
    provider_copy_sized(&transport, sizeof transport, given);
    ORR_TRY(check_thread(&transports->slot));
    if (!transport.wake)
        return caller->fail(caller, ORR_INVALID, "a transport needs its .size and a .wake");
    if (!(*port = harbour_add_port(&self->harbour, self, caller->name, transport)))
        return caller->fail(caller, ORR_NO_MEMORY, "out of memory");
    const orr_status status = caller->after_detach(caller, remove_port, *port);
    if (status != ORR_OK)
        harbour_remove_port(*port);
    return status;
}

static orr_status derive_key(const orr_transports *transports, orr_port *port, uint8_t *key)
{
    ledger_keep_key(self_of(&transports->slot));
    vault_derive(&self_of(&transports->slot)->vault, harbour_port_name(port), key);
    return ORR_OK;
}

static orr_status say_goodbye(const orr_transports *transports, orr_port *port)
{
    ORR_TRY(check_thread(&transports->slot));
    end_links(self_of(&transports->slot), port);
    return ORR_OK;
}

const orr_transports transports_interface = {
    .add = add,
    .key = derive_key,
    .accept = harbour_accept,
    .receive = harbour_receive,
    .hang_up = harbour_hang_up,
    .collect = harbour_collect,
    .release = harbour_release,
    .say_goodbye = say_goodbye,
};

/* net/1 */

static orr_status get_status(const orr_net *net, orr_net_status *status)
{
    const net_self *self = self_of(&net->slot);
    ORR_TRY(check_thread(&net->slot));
    const orr_net_status known = {.connections = (uint32_t)self->metrics->connections,
                                  .begins_round = self->begins_round,
                                  .stage = self->chart.stage,
                                  .terrain = self->chart.terrain.bytes,
                                  .cells = (uint32_t)self->chart.terrain.count};
    return provider_answer(self->orr, status, &known, sizeof known);
}

static orr_status visit_connections(const orr_net *net, orr_connection_visitor *visit, void *user)
{
    ORR_TRY(check_thread(&net->slot));
    EACH_CONNECTION (c, self_of(&net->slot))
        visit(user, &c->view);
    return ORR_OK;
}

static void stop_replicating(void *self)
{
    ((net_self *)self)->is_replicated = false;
}

static orr_status replicate(const orr_net *net)
{
    net_self *self = self_of(&net->slot);
    orr_context *caller = net->slot.caller;
    ORR_TRY(check_thread(&net->slot));
    if (self->is_replicated)
        return caller->fail(caller, ORR_REFUSED, "another plugin replicates already; set one off");
    ORR_TRY(caller->after_detach(caller, stop_replicating, self));
    self->is_replicated = true;
    EACH_CONNECTION (c, self)
        c->radius = 0; /* an earlier replicator's, which this one may never set */
    return ORR_OK;
}

static orr_status find(const orr_net *net, orr_link link, connection **found)
{
    const net_self *self = self_of(&net->slot);
    ORR_TRY(check_thread(&net->slot));
    if ((*found = connection_of_link(self, link)))
        return ORR_OK;
    self->orr->fail(self->orr, ORR_GONE, "the link has ended");
    return ORR_GONE;
}

static orr_status caught_up(const orr_net *net, orr_link link)
{
    connection *c = NULL;
    ORR_TRY(find(net, link, &c));
    c->is_caught_up = c->view.state >= ORR_CONNECTION_LOADED;
    return ORR_OK;
}

static orr_status send_message(const orr_net *net, orr_link link, uint32_t type, const void *body,
                               uint32_t bytes, uint32_t flags)
{
    orr_context *orr = net->slot.provider;
    connection *c = NULL;
    ORR_TRY(find(net, link, &c));
    if (bytes > ORR_MAX_PACKET_OUT - 20 || type > UINT16_MAX)
        return orr->fail(orr, ORR_LIMIT, "a message of type %u and %u bytes fits in no packet",
                         type, bytes);
    connection_send(c, type, body, bytes, flags & ORR_PARCEL_RELIABLE);
    return ORR_OK;
}

static orr_status new_session(const orr_net *net, uint32_t *session)
{
    ORR_TRY(check_thread(&net->slot));
    *session = ++self_of(&net->slot)->sessions;
    return ORR_OK;
}

static orr_status set_sight(const orr_net *net, orr_link link, orr_point centre, orr_fixed radius)
{
    orr_context *orr = net->slot.provider;
    connection *c = NULL;
    ORR_TRY(find(net, link, &c));
    if (radius <= 0)
        return orr->fail(orr, ORR_INVALID, "a sight's radius must be above 0");
    c->centre = centre;
    c->radius = radius;
    return ORR_OK;
}

const orr_net net_interface = {
    .status = get_status,
    .connections = visit_connections,
    .replicate = replicate,
    .caught_up = caught_up,
    .send = send_message,
    .new_session = new_session,
    .set_sight = set_sight,
};

/* An address may come from a server, in the offer of a handoff. It is parsed, and never opened. */
#include "plugins/common/udp_address.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    udp_address address;
    if (text && udp_address_parse(text, &address) && (!address.port || !*address.host))
        abort();
    free(text);
    return 0;
}

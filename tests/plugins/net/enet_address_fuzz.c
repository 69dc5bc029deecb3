/* An address may come from a server, in the offer of a handoff. It is parsed, and never opened. */
#include "tools/client/udp.c" // NOLINT(bugprone-suspicious-include)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    udp_address address;
    if (text && parse_address(text, &address) && (!address.port || !*address.host))
        abort();
    free(text);
    return 0;
}

/* FNV-1a, of 32 and of 64 bits. Each goes on from `hash`. The wire protocol and the journal's
 * format both rely on the results. */
#ifndef COMMON_FNV_H
#define COMMON_FNV_H

#include <stddef.h>
#include <stdint.h>

#define FNV_32_START UINT32_C(0x811c9dc5)
#define FNV_64_START UINT64_C(0xcbf29ce484222325)

static inline uint32_t fnv_32(uint32_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT32_C(0x01000193);
    return hash;
}

static inline uint64_t fnv_64(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif

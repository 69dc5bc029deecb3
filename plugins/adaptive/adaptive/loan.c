#include "loan.h"

#include <dlfcn.h>
#include <stdlib.h>

struct loan {
    atomic_uint holders; /* the build is one */
    atomic_uint serial;
};

loan *loan_open(void)
{
    loan *l = calloc(1, sizeof *l);
    if (!l)
        return NULL;
    l->holders = 1;

    /* Another build's graphs may still be in use, and then its loan lies at another address. */
    l->serial = (uint32_t)((uintptr_t)l * UINT64_C(0xd6e8feb86659fd93) >> 32);
    return l;
}

void loan_close(loan *l)
{
    static const char in_this_image = 0;
    Dl_info image;
    if (l->holders > 1 && dladdr(&in_this_image, &image))
        dlopen(image.dli_fname, RTLD_NOW | RTLD_NOLOAD); /* and never closed */
    loan_return(l);
}

uint32_t loan_take(loan *l)
{
    l->holders++;
    return ++l->serial;
}

void loan_return(loan *l)
{
    if (--l->holders == 0)
        free(l);
}

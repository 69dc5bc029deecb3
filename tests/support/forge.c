#include "forge.h"

#include "scratch.h"
#include "shell.h"

const char *forge(const char *source, const char *flags, const char *output)
{
    const char *path = scratch_path(output);
    shell_output(
        scratch_text("cc -shared -fPIC -g -I\"$CHECKOUT/abi\" %s \"$CHECKOUT/%s\" -o .forged\n"
                     "mv .forged '%s'",
                     flags, source, path));
    return path;
}

/* The files of tools/templates/, which the build embeds in the command. */
#ifndef TOOLS_TEMPLATES_H
#define TOOLS_TEMPLATES_H

#include "embedded.h"

/* Every folder there is a kind of plugin, except this one, whose files each kind gets. */
#define TEMPLATES_COMMON "common"

/* A leading NAME in a file's name stands for the plugin's name. Its text has @NAME@ for that, and
 * in a Makefile @ORRERY@ for the command. */
extern const embedded_file template_files[];

#endif

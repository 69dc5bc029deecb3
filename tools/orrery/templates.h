/* The files of tools/templates/, which the build embeds in the command. */
#ifndef TOOLS_TEMPLATES_H
#define TOOLS_TEMPLATES_H

/* Every folder there is a kind of plugin, except this one, whose files each kind gets. */
#define TEMPLATES_COMMON "common"

typedef struct template_file {
    const char *folder;
    const char *name; /* a leading NAME stands for the plugin's name */
    const char *text; /* with @NAME@ for that, and in a Makefile @ORRERY@ for the command */
} template_file;

/* Sorted by folder. The last is all null. */
extern const template_file template_files[];

#endif

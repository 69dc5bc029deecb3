/* What a crowd has to say at its end. */
#ifndef BOTS_SUMMARY_H
#define BOTS_SUMMARY_H

#include "crowd.h"

void summary_print(const crowd *c, bool is_json);

/* Says why each bot that does not play does not, and gives the exit status. */
int summary_judge(const crowd *c);

#endif

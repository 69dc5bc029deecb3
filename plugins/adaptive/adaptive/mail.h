/* A hosted runner's posted work. Between frames all of it is with the kernel, as work that is
 * deferred to a callback for each intent, task and root. So the kernel hashes it, takes it back in
 * a recovery, and migrates it in a swap, and the runner's own lanes hold it only during a frame. */
#ifndef ADAPTIVE_MAIL_H
#define ADAPTIVE_MAIL_H

#include "hosting.h"

/* While the program is being built. */
orr_status mail_open_for_routines(hosting *h);
orr_status mail_open_for_root(hosting *h, const detail *root);

/* Any thread. */
orr_status mail_post(hosting *h, letter head, const void *payload);

/* As a frame ends, hands what waits to the kernel. Each lane's `taken` then has what it held. */
orr_status mail_park(hosting *h);

void mail_clear(hosting *h);
void mail_free(hosting *h);

#endif

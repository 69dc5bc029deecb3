/* What has to last as long as a journal, and is no part of the simulation: the key, and which
 * tokens are good. The two files lie beside the journal's. With no journal, nothing is written. */
#ifndef NET_LEDGER_H
#define NET_LEDGER_H

#include "self.h"

/* In `attach`. It makes no file, as the kernel may only be being checked, or find its journal
 * taken. */
orr_status ledger_prepare(net_self *self);

/* Before each use of the key by a transport. Any thread. */
void ledger_keep_key(net_self *self);

/* In the first commit. */
void ledger_open(net_self *self);
void ledger_close(net_self *self);

/* After a change to that Soul's seat; and after the vault has redeemed or refunded a token. */
void ledger_note_seat(net_self *self, orr_soul soul);
void ledger_note_spent(net_self *self);

/* That Soul is gone. */
void ledger_vacate(net_self *self, orr_soul soul);

#endif

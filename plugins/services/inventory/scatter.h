/* Where items come from. */
#ifndef INVENTORY_SCATTER_H
#define INVENTORY_SCATTER_H

#include "self.h"

/* Strews the config's items over a ground that has just opened, and draws its lost-and-found cell.
 */
orr_status scatter_items(orr_context *orr, const orr_grid *grid);

#endif

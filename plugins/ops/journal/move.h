/* Paths are recorded as plugins saw them, so they are others once the server runs from another
 * directory, or its project has moved. */
#ifndef JOURNAL_MOVE_H
#define JOURNAL_MOVE_H

#include "shelf.h"

/* Where a setting of `cast` has a recorded file in another folder, gives that file, and those that
 * have gone along with it, their new paths. `heir`, which may be null, takes that into the record.
 */
void move_follow(fact **recorded, const fact *cast, shelf *heir);

#endif

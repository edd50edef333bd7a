/* Writing CSV (RFC 4180). */
#pragma once

#include <stdio.h>

/* One field, without a separator, quoted if it needs it. Text that a spreadsheet would run as a formula gets a
 * leading apostrophe. */
void csv_write_text(FILE *out, const char *text);

/* One field, with `decimals` places; empty when the value is not finite. */
void csv_write_number(FILE *out, double value, int decimals);

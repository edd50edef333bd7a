/* Text inside HTML, SVG or other XML. */
#pragma once

#include <stdio.h>

/* Safe between tags and in a quoted attribute. Stray control characters and bytes that are not UTF-8 become U+FFFD. */
void markup_write_text(FILE *out, const char *text);

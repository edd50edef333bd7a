#include "common/text/csv.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

void csv_write_text(FILE *out, const char *text) {
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@\t\r\n", first);
    /* Spreadsheets in many countries split at semicolons. */
    bool quoted = is_formula || strpbrk(text, "\",;\t\r\n");
    if (quoted) fputc('"', out);
    if (is_formula) fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"') fputc('"', out);
        fputc(*text, out);
    }
    if (quoted) fputc('"', out);
}

void csv_write_number(FILE *out, double value, int decimals) {
    if (isfinite(value)) fprintf(out, "%.*f", decimals, value);
}

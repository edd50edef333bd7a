#include "common/text/table.h"

#include "common/system/memory.h"

#include <string.h>

static const char DIGITS[] = "0123456789";

/* Commas are also decimal marks, so another separator wins if half of the lines have it. */
static char find_separator(const char *text) {
    size_t lines = 0, with_semicolon = 0, with_tab = 0;
    for (size_t length; *(text += strspn(text, "\r\n")); text += length, lines++) {
        length = strcspn(text, "\r\n");
        with_semicolon += memchr(text, ';', length) != NULL;
        with_tab += memchr(text, '\t', length) != NULL;
    }
    return 2 * with_semicolon > lines ? ';' : 2 * with_tab > lines ? '\t' : ',';
}

bool table_open(table *rows, char *text, size_t size, failure *why) {
    *rows = (table){.next = strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3};
    if (strlen(text) != size) return FAIL(why, "it is not UTF-8 text. Save it as \"CSV UTF-8\"");
    rows->separator = find_separator(rows->next);
    return true;
}

void table_close(table *rows) { free(rows->cells.items); }

/* Appends the next cell, and returns the character that ended it. */
static char take_cell(table *rows) {
    char *in = rows->next + strspn(rows->next, " "), *cell = in, *out = in;
    bool quoted = *in == '"';
    for (in += quoted; *in && (quoted || (*in != rows->separator && *in != '\r' && *in != '\n')); in++) {
        rows->lines_passed += *in == '\n';
        if (quoted && *in == '"' && in[1] != '"')
            quoted = false;
        else
            *out++ = *(in += quoted && *in == '"');
    }
    char end = *in;
    rows->next = in + (end == '\r' && in[1] == '\n' ? 2 : end != '\0');
    while (out > cell && (out[-1] == ' ' || out[-1] == '\t')) out--;
    *out = '\0';
    must_fit(ARRAY_PUSH(&rows->cells, cell + strspn(cell, " \t")));
    return end;
}

bool table_next_row(table *rows) {
    rows->previous_width = rows->cells.count;
    while (*rows->next) {
        rows->cells.count = 0;
        rows->line = ++rows->lines_passed;
        while (take_cell(rows) == rows->separator) continue;
        while (rows->cells.count && !*rows->cells.items[rows->cells.count - 1]) rows->cells.count--;
        if (rows->cells.count && *rows->cells.items[0] != '#') return true;
    }
    return false;
}

bool table_settle_decimal_mark(const table *rows, char *cell, failure *why) {
    char *whole = cell + (*cell == '-'), *mark = whole + strspn(whole, DIGITS);
    bool could_group = *whole != '0' && mark > whole && mark - whole <= 3 && *mark && strspn(mark + 1, DIGITS) == 3;
    if (could_group && (*mark == ',' || (*mark == '.' && rows->separator == ';')))
        return FAIL(why,
                    "the '%c' in '%s' may mark decimals or thousands. Save the file with commas between cells and "
                    "numbers like 1234.5",
                    *mark, cell);
    if (*mark == ',') *mark = '.';
    return true;
}

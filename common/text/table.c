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

/* Where the mark stands in a number's text, or NULL. */
static const char *find_mark(const char *number, bool *may_group) {
    const char *mark = number + strspn(number, DIGITS);
    if (*mark != '.' && *mark != ',') return NULL;
    *may_group = *number != '0' && mark > number && mark - number <= 3 && strspn(mark + 1, DIGITS) == 3;
    return mark;
}

/* The mark of the numbers, such as 0,25, that leave no doubt; 0 if there are none, or they disagree. */
static char find_decimal_mark(const char *text) {
    bool has_point = false, has_comma = false, may_group;
    for (size_t length; *(text += strcspn(text, DIGITS)); text += length) {
        length = strspn(text, "0123456789.,");
        const char *mark = find_mark(text, &may_group);
        size_t decimals = mark ? strspn(mark + 1, DIGITS) : 0;
        if (decimals && !may_group && mark + 1 + decimals == text + length)
            *(*mark == '.' ? &has_point : &has_comma) = true;
    }
    return has_point == has_comma ? 0 : has_point ? '.' : ',';
}

bool table_open(table *rows, char *text, size_t size, failure *why) {
    *rows = (table){.next = strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3};
    if (strlen(text) != size) return FAIL(why, "it is not UTF-8 text. Save it as \"CSV UTF-8\"");
    rows->separator = find_separator(rows->next);
    rows->decimal_mark = rows->separator == ',' ? '.' : find_decimal_mark(rows->next);
    if (rows->separator == '\t' && !rows->decimal_mark) rows->decimal_mark = '.';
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

/* The space tells a comment from a spreadsheet's errors, such as #N/A. */
static bool is_comment(const char *cell) { return cell[0] == '#' && (cell[1] == ' ' || !cell[1]); }

bool table_next_row(table *rows) {
    rows->previous_width = rows->cells.count;
    while (*rows->next) {
        rows->cells.count = 0;
        rows->line = ++rows->lines_passed;
        while (take_cell(rows) == rows->separator) continue;
        while (rows->cells.count && !*rows->cells.items[rows->cells.count - 1]) rows->cells.count--;
        if (rows->cells.count && !is_comment(rows->cells.items[0])) return true;
    }
    return false;
}

bool table_settle_decimal_mark(const table *rows, char *cell, failure *why) {
    bool may_group;
    const char *mark = find_mark(cell + (*cell == '-'), &may_group);
    if (!mark) return true;
    if (may_group && *mark != rows->decimal_mark)
        return FAIL(why,
                    "the '%c' in '%s' may mark decimals or thousands. Save the file with commas between cells and "
                    "numbers like 1234.5",
                    *mark, cell);
    cell[mark - cell] = '.';
    return true;
}

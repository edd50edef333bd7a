/* Reading CSV as spreadsheets save it: separated by commas, semicolons or tabs, with any line ends, quotes, blank rows
 * and a byte-order mark. */
#pragma once

#include "common/base/array.h"
#include "common/base/failure.h"

typedef struct {
    ARRAY(char *) cells;   /* of the current row, without the blanks round them, and without empty ones at its end */
    size_t line;           /* where the current row starts, from 1 */
    size_t previous_width; /* the number of cells in the row before */
    char separator, decimal_mark, *next;
    size_t lines_passed;
} table;

/* `text` ends with a NUL, is overwritten, and must outlive the cells. Close the table either way. */
bool table_open(table *rows, char *text, size_t size, failure *why);
void table_close(table *rows);

/* Skips blank rows and those that start with "# ". False at the end. */
bool table_next_row(table *rows);

/* Turns a cell's decimal comma into a point. Refuses a number, such as 1,500, whose mark may separate thousands. */
bool table_settle_decimal_mark(const table *rows, char *cell, failure *why);

#include "common/text/number_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t parse_number_list(const char *text, double *numbers, size_t capacity) {
    for (size_t count = 0; count < capacity; text++) {
        char *end;
        numbers[count] = strtod(text, &end);
        if (end == text || !isfinite(numbers[count++])) break;
        text = end + strspn(end, " \t");
        if (*text != ',') return *text ? 0 : count;
    }
    return 0;
}

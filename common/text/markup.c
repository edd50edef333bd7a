#include "common/text/markup.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

static bool xml_allows(wchar_t c) {
    return (c >= ' ' || c == '\n' || c == '\t') && c != 0x7f && (c < 0xd800 || c > 0xdfff) && c != 0xfffe &&
           c != 0xffff && c <= 0x10ffff;
}

void markup_write_text(FILE *out, const char *text) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), previous = uselocale(utf8);
    for (size_t left = strlen(text), used; left; text += used, left -= used) {
        wchar_t c;
        used = mbrtowc(&c, text, left, &(mbstate_t){0});
        if (used > left) used = 1, c = 0;
        if (!xml_allows(c))
            fputs("&#xFFFD;", out);
        else if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fwrite(text, 1, used, out);
    }
    uselocale(previous);
    if (utf8) freelocale(utf8);
}

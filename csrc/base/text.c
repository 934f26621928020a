#include "base/text.h"

#include <float.h>
#include <iconv.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/common.h"

static locale_t c_locale;

static void create_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t pl_enter_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return uselocale(c_locale);
}

void pl_leave_c_locale(locale_t host_locale) {
    uselocale(host_locale);
}

const char *pl_exact_number(double value, char text[PL_NUMBER_TEXT]) {
    locale_t host_locale = pl_enter_c_locale();
    /* %g drops trailing zeros, so the search can start at the digits that every double holds. */
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, PL_NUMBER_TEXT, "%.*g", digits, isnan(value) ? fabs(value) : value);
        if (strtod(text, NULL) == value)
            break;
    }
    pl_leave_c_locale(host_locale);
    return text;
}

static locale_t utf8_locale;

static void create_utf8_locale(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

int pl_character_width(wchar_t character) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_utf8_locale);
    locale_t host_locale = uselocale(utf8_locale);
    int width = wcwidth(character);
    uselocale(host_locale);
    return width < 0 ? 1 : width;
}

bool pl_to_utf8(const char *encoding, size_t unit, const char *bytes, size_t *length,
                char *decoded) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)bytes;
    char *out = decoded;
    size_t left = *length;
    size_t room = PL_UTF8_GROWTH * left;
    while (iconv(converter, &in, &left, &out, &room) == (size_t)-1 && left >= unit) {
        /* Undefined bytes stay distinct, so that two names with them cannot become one. */
        const char same_number[] = {(char)0xC2, *in, '\0'};
        const char *replacement = unit == 1 ? same_number : "\xEF\xBF\xBD";
        size_t size = strlen(replacement);
        out = mempcpy(out, replacement, size);
        room -= size;
        in += unit;
        left -= unit;
    }
    iconv_close(converter);
    *length = (size_t)(out - decoded);
    return true;
}

enum { LONGEST_WORD = 48 };

static int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Edits between two words, where swapping neighbours is one edit and letter case is none. */
static int64_t edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int64_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            int64_t best = edits[i - 1][j - 1] + (lower_case(a[i - 1]) != lower_case(b[j - 1]));
            best = pl_min(best, pl_min(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = pl_min(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[a_length][b_length];
}

const char *pl_nearest_word(const char *word, const char *const *known) {
    int length = (int)strnlen(word, LONGEST_WORD);
    const char *nearest = NULL;
    /* Beyond about one slip in three letters, a suggestion is noise. */
    int64_t fewest = (length + 1) / 3 + 1;
    for (; *known; known++) {
        int64_t edits = edit_distance(word, length, *known, (int)strnlen(*known, LONGEST_WORD));
        if (edits < fewest) {
            fewest = edits;
            nearest = *known;
        }
    }
    return nearest;
}

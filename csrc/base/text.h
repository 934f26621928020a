/* Text that must not depend on the host's locale, and the search behind "did you mean". */
#ifndef PL_BASE_TEXT_H
#define PL_BASE_TEXT_H

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>

/* Between these two calls this thread, and no other, writes and reads numbers with a point. */
locale_t pl_enter_c_locale(void);
void pl_leave_c_locale(locale_t host_locale);

enum { PL_NUMBER_TEXT = 32 };

/* Writes the fewest digits that read back as exactly `value`; "nan", "inf" or "-inf" otherwise. */
const char *pl_exact_number(double value, char text[PL_NUMBER_TEXT]);

/* The columns that a character takes on a terminal; 1 if the C library does not know it. */
int pl_character_width(wchar_t character);

enum { PL_UTF8_GROWTH = 3 };

/* Decodes `*length` bytes, whose shortest character has `unit` of them, and sets the new length.
   `decoded` needs PL_UTF8_GROWTH bytes for each. No input is refused: a byte that the encoding
   leaves undefined becomes the character of its number, and a longer unit becomes U+FFFD.
   False, with errno, if the C library lacks the encoding. */
bool pl_to_utf8(const char *encoding, size_t unit, const char *bytes, size_t *length,
                char *decoded);

/* The entry of a NULL-terminated list that `word` most likely misspells, or NULL. */
const char *pl_nearest_word(const char *word, const char *const *known);

#endif

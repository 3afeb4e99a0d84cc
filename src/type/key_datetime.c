/*
 * key_iso8601.c
 *		Refusing dates and times, given as text, whose meaning would depend on
 *		DateStyle, IntervalStyle, the time zone settings or the clock.
 *
 * This checks only the form.  The type's input function checks the values.
 */
#include "postgres.h"

#include "type/key_private.h"

#define DIGITS "0123456789"

/* Steps over the pattern if it is next.  In it, 9 is a digit; letter case is ignored.
 */
static bool
skip(const char **at, const char *pattern)
{
	const char *next = *at;

	for (; *pattern != '\0'; pattern++, next++)
		if (*pattern == '9'
				? *next < '0' || *next > '9'
				: pg_ascii_toupper((unsigned char) *next) != (unsigned char) *pattern)
			return false;
	*at = next;
	return true;
}

static bool
skip_all(const char **at, const char *characters)
{
	size_t count = strspn(*at, characters);

	*at += count;
	return count > 0;
}

static bool
skip_date(const char **at)
{
	return skip(at, "9999-99-99") || skip(at, "99999-99-99") ||
		   skip(at, "999999-99-99") || skip(at, "9999999-99-99") ||
		   skip(at, "99999999");
}

static bool
skip_time(const char **at)
{
	if (!skip(at, "99:99:99") && !skip(at, "999999"))
		return skip(at, "99:99");
	return !skip(at, ".") || skip_all(at, DIGITS);
}

static bool
skip_offset(const char **at)
{
	return (skip(at, "+") || skip(at, "-")) &&
		   (skip(at, "99:99:99") || skip(at, "99:99") || skip(at, "9999") ||
			skip(at, "99"));
}

/* Returns NULL if the form is wrong. */
static char *
iso_form(BfKeyCode code, char *string)
{
	const char *at = string;
	const char *zulu = NULL;
	bool has_time;
	bool has_zone = false;

	if (code == BF_KEY_TIME)
		has_time = skip_time(&at);
	else if (skip(&at, "INFINITY") || skip(&at, "-INFINITY"))
		return *at == '\0' ? string : NULL;
	else if (skip_date(&at))
		has_time = (skip(&at, "T") || skip_all(&at, " ")) && skip_time(&at);
	else
		return NULL;

	if (has_time)
	{
		skip_all(&at, " ");
		has_zone = skip(&at, "Z");
		if (has_zone)
			zulu = at - 1;
		else if (*at == '+' || *at == '-')
			has_zone = skip_offset(&at);
	}
	skip_all(&at, " ");
	skip(&at, "BC");
	if (*at != '\0' || (code == BF_KEY_TIME && !has_time) ||
		(code == BF_KEY_TIMESTAMPTZ && !has_zone))
		return NULL;

	/* To the server, Z is an abbreviation, which timezone_abbreviations can change. */
	return zulu ? psprintf("%.*s+00%s", (int) (zulu - string), string, zulu + 1)
				: string;
}

/* Under IntervalStyle sql_standard, a leading minus also applies to unsigned fields. */
static bool
depends_on_interval_style(const char *string)
{
	const char *at = string + strcspn(string, "+-pP" DIGITS);

	if (*at != '-')
		return false;
	for (;;)
	{
		at++;
		skip_all(&at, " \t\r\n");
		skip_all(&at, DIGITS ".:-");
		at += strcspn(at, "+-" DIGITS);
		if (*at != '+' && *at != '-')
			return *at != '\0';
	}
}

char *
bf_unambiguous_time(BfKeyCode code, char *string)
{
	uint8 codes[1] = {code};
	const char *example;
	char *checked;

	switch (code)
	{
		case BF_KEY_DATE:
			example = "2024-12-31";
			break;
		case BF_KEY_TIME:
			example = "23:59:00";
			break;
		case BF_KEY_TIMESTAMP:
			example = "2024-12-31T23:59:00";
			break;
		case BF_KEY_TIMESTAMPTZ:
			example = "2024-12-31T23:59:00+01:00";
			break;
		case BF_KEY_INTERVAL:
			example = "P-1DT-2H";
			break;
		default:
			return string;
	}
	if (code == BF_KEY_INTERVAL)
		checked = depends_on_interval_style(string) ? NULL : string;
	else
		checked = iso_form(code, string);
	if (checked == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
				errmsg("key \"%s\" is not in ISO 8601 form%s", string,
					   code == BF_KEY_TIMESTAMPTZ ? " with a time zone offset" : ""),
				errdetail("Its meaning could depend on a setting or on the clock."),
				errhint("Write it like %s, or cast the key to %s.", example,
						bf_key_type_name(codes)));
	return checked;
}

/*
 * datetime.c
 *		Refusing dates and times, given as text, whose meaning would depend on
 *		DateStyle, IntervalStyle, the time zone settings or the clock.
 *
 * The server's own decoder reads the text under several settings, and the readings must
 * agree.  So every spelling that the server knows is accepted, if it is safe.
 */
#include "postgres.h"

#include "key/private.h"

#include "miscadmin.h"
#include "utils/datetime.h"

#define DIGITS "0123456789"

/* The text cut into its fields.  Decoding overwrites them. */
typedef struct Fields
{
	int count;
	char *text[MAXDATEFIELDS];
	int types[MAXDATEFIELDS];
	char space[MAXDATELEN + MAXDATEFIELDS];
} Fields;

/* What the text means under one set of settings.  All zeros if it is not valid. */
typedef struct Reading
{
	int form; /* DTK_DATE or DTK_TIME, or a special value such as DTK_LATE */
	int year;
	int month;
	int day;
	int offset; /* from UTC, for a timestamptz */
} Reading;

static bool
split(Fields *fields, const char *string)
{
	return ParseDateTime(string, fields->space, sizeof(fields->space), fields->text,
						 fields->types, MAXDATEFIELDS, &fields->count) == 0;
}

static bool
means_utc(const char *word)
{
	static const char *const names[] = {"z", "zulu", "utc", "uct", "ut", "gmt"};

	for (size_t i = 0; i < lengthof(names); i++)
		if (strcmp(word, names[i]) == 0)
			return true;
	return false;
}

/*
 * Words such as "today" read the clock.  A word that the decoder does not know is a
 * time zone, which the settings can redefine.  That matters only to timestamptz, since
 * the other types ignore a zone.  A name of UTC passes, and is noted.
 */
static bool
has_unstable_word(BfKeyCode code, Fields *fields, bool *names_utc)
{
	for (int i = 0; i < fields->count; i++)
	{
		int meaning;
		int type;

		if (fields->types[i] != DTK_STRING)
			continue;
		type = DecodeSpecial(i, fields->text[i], &meaning);
		if (type == RESERV && (meaning == DTK_NOW || meaning == DTK_TODAY ||
							   meaning == DTK_TOMORROW || meaning == DTK_YESTERDAY))
			return true;
		if (type == UNKNOWN_FIELD && code == BF_KEY_TIMESTAMPTZ &&
			!(*names_utc = means_utc(fields->text[i])))
			return true;
	}
	return false;
}

/* Unless a zone is allowed, text that has one is not valid. */
static Reading
decode(BfKeyCode code, const char *string, bool allow_zone)
{
	Fields fields;
	struct pg_tm time = {0};
	fsec_t fraction;
	int form;
	int offset = 0;

	if (!split(&fields, string) ||
		bf_decode_time(code == BF_KEY_TIME ? DecodeTimeOnly : DecodeDateTime,
					   fields.text, fields.types, fields.count, &form, &time, &fraction,
					   allow_zone ? &offset : NULL) != 0)
		return (Reading){0};
	if (form != DTK_DATE)
		return (Reading){.form = form};
	return (Reading){form, time.tm_year, time.tm_mon, time.tm_mday,
					 code == BF_KEY_TIMESTAMPTZ ? offset : 0};
}

/* The decoder takes the order from a global variable, and can raise an error. */
static Reading
decode_in_order(BfKeyCode code, const char *string, int date_order)
{
	int session_order = DateOrder;
	Reading reading;

	DateOrder = date_order;
	PG_TRY();
	{
		reading = decode(code, string, true);
	}
	PG_FINALLY();
	{
		DateOrder = session_order;
	}
	PG_END_TRY();
	return reading;
}

/* Text that no setting makes valid passes, and then gets the server's own error. */
static bool
is_stable_time(BfKeyCode code, const char *string)
{
	bool names_utc = false;
	Fields fields;
	Reading readings[3];

	if (split(&fields, string) && has_unstable_word(code, &fields, &names_utc))
		return false;
	readings[0] = decode_in_order(code, string, DATEORDER_YMD);
	readings[1] = decode_in_order(code, string, DATEORDER_DMY);
	readings[2] = decode_in_order(code, string, DATEORDER_MDY);
	if (memcmp(&readings[0], &readings[1], sizeof(Reading)) != 0 ||
		memcmp(&readings[0], &readings[2], sizeof(Reading)) != 0)
		return false;
	if (code != BF_KEY_TIMESTAMPTZ || readings[0].form != DTK_DATE)
		return true;

	/* From PostgreSQL 18 on, a TimeZone such as GMT-3 gives the word its own offset. */
	if (names_utc)
		return readings[0].offset == 0;
	return decode(code, string, false).form == 0;
}

/*
 * Under IntervalStyle sql_standard, a leading minus also applies to unsigned fields.
 * So if the first number is negative, each later one must have a sign of its own.
 */
static bool
is_stable_interval(const char *string)
{
	const char *at = string + strcspn(string, "+-pP" DIGITS);

	if (*at != '-')
		return true;
	do
	{
		at++;
		at += strspn(at, " \t\r\n");
		at += strspn(at, DIGITS ".:-");
		at += strcspn(at, "+-" DIGITS);
	} while (*at == '+' || *at == '-');
	return *at == '\0';
}

void
bf_require_unambiguous_time(BfKeyCode code, const char *string)
{
	const BfKeyFamily *family = bf_key_family(code);

	if (family->time_example == NULL ||
		(code == BF_KEY_INTERVAL ? is_stable_interval(string)
								 : is_stable_time(code, string)))
		return;
	ereport(
		ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
		errmsg("key \"%s\" is ambiguous", string),
		code == BF_KEY_INTERVAL ? errdetail("Its meaning depends on IntervalStyle.")
		: code == BF_KEY_TIMESTAMPTZ
			? errdetail(
				  "Its meaning depends on the time zone settings, on DateStyle or on the clock.")
			: errdetail("Its meaning depends on DateStyle or on the clock."),
		errhint("Write it like %s, or cast the key to %s.", family->time_example,
				family->name));
}

/*
 * table_golden_test.c
 *		The settings and rows of filter tables, which must be the same on every
 *		machine and in every release, or restored tables would miss keys.
 */
#include "table_model.h"

#include <inttypes.h>

static const struct
{
	double error_rate;
	uint64_t capacity;
	bool expires;
	uint64_t settings;
	uint64_t rows;
} tables[] = {
	{0.01, 5000, false, 0x6028e405fde9d9a, 0x3b360888793d870a},
	{0.01, 100, false, 0x1d5c776a8741bb2e, 0x3afd1f39d280cc7},
	{0.5, 1, false, 0xec96b0124a140a3b, 0x6530967c70654f87},
	{1e-9, 1000, true, 0x8973d3a8a18805aa, 0xf1b0e26d75587b6f},
	{0.001, 1000000000000, true, 0x8558e80139ec8717, 0x255e490c89a23dac},
};

int
main(void)
{
	for (size_t i = 0; i < BF_LENGTH(tables); i++)
	{
		Model model =
			create_model(tables[i].error_rate, tables[i].capacity, tables[i].expires);
		uint64_t digest = 0;

		for (uint64_t key = 0; key < 5000; key++)
			add_point(&model, point_of(&model, key % 4000),
					  bf_period_at(&model.settings,
								   INT64_C(800000000000000) + (int64_t) key * 1000));
		for (size_t row = 0; row < model.count; row++)
			digest = bf_hash_next(
				bf_hash_next(digest, model.rows[row].id),
				bf_hash_bytes(model.rows[row].bytes, model.settings.row_bytes));
		check(model.settings.digest == tables[i].settings && digest == tables[i].rows,
			  "a table at %g has the settings %#" PRIx64 " and the rows %#" PRIx64,
			  tables[i].error_rate, model.settings.digest, digest);
		drop_model(&model);
	}
	return 0;
}

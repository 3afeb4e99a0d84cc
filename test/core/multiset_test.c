/*
 * multiset_test.c
 *		Counting and cuckoo filters against an exact multiset.
 */
#include "listed_keys.h"

#include "core/budget.h"
#include "core/combine.h"
#include "core/distinct.h"
#include "core/format.h"
#include "core/kernels/kernel.h"
#include "core/remove.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_KEYS 2000

/* A filter beside the copies that it must hold of each key. */
typedef struct Model
{
	BfFilter filter;
	uint32_t copies[MAX_KEYS];
} Model;

/* One seeded game.  High rates make chance matches, and so mistakes, frequent. */
typedef struct Game
{
	uint64_t seed;
	const BfKind *kind;
	double rate;
	uint64_t capacity;
	uint64_t keys;
	uint64_t first_key;
	uint64_t removals;
	uint64_t refusals;
} Game;

static uint64_t
hash_of(const Game *game, uint64_t key)
{
	return bf_mix(game->first_key + key);
}

static bool
covers(const Game *game, const Model *model)
{
	for (uint64_t key = 0; key < game->keys; key++)
		if (model->copies[key] > 0 &&
			(!bf_probe_one(&model->filter, bf_one_word(hash_of(game, key))) ||
			 bf_count(&model->filter, bf_one_word(hash_of(game, key)), NULL, NULL) <
				 model->copies[key]))
			return false;
	return true;
}

/* A refused batch may be partly in.  The keys from before must all still be. */
static bool
add_some(Game *game, Model *model)
{
	size_t count = 1 + (size_t) random_below(&game->seed, game->keys / 4 + 1);
	uint64_t range = random_below(&game->seed, 12) ? game->keys : count / 6 + 1;
	uint64_t keys[BF_BATCH];
	uint64_t hashes[BF_BATCH];
	BfBuilder builder;
	BfStatus status;

	for (size_t i = 0; i < count; i++)
	{
		keys[i] = random_below(&game->seed, range);
		hashes[i] = hash_of(game, keys[i]);
	}
	bf_builder_init(&builder, &model->filter, &test_host);
	status = bf_add(&builder, bf_hashes(hashes, count, BF_ONE_WORD));
	for (size_t i = 0; i < count && status == BF_OK; i++)
		model->copies[keys[i]]++;
	game->refusals += status != BF_OK;
	return status == BF_OK ||
		   (status == BF_TOO_MANY_COPIES && game->kind == &bf_cuckoo_kind);
}

static bool
remove_some(Game *game, Model *model)
{
	bool found = true;

	for (uint64_t tries = random_below(&game->seed, game->keys); tries > 0; tries--)
	{
		uint64_t key = random_below(&game->seed, game->keys);

		if (model->copies[key] > 0)
		{
			model->copies[key]--;
			game->removals++;
			found &= bf_remove(&model->filter, bf_one_word(hash_of(game, key)));
		}
	}
	bf_drop_empty_layers(&model->filter, &test_host);
	return found;
}

static void
start(const Game *game, Model *model, uint64_t capacity)
{
	create_filter(&model->filter, game->kind, game->rate, capacity);
	memset(model->copies, 0, sizeof(model->copies));
}

static bool
combine(Game *game, Model *model, bool unite)
{
	Model other;
	BfUnion into;
	bool passed = true;

	start(game, &other, game->capacity << (random_below(&game->seed, 4) == 0));
	for (uint64_t batches = random_below(&game->seed, unite ? 3 : 8); batches > 0;
		 batches--)
		passed &= add_some(game, &other);
	bf_union_init(&into, &model->filter, &test_host);
	passed &=
		(unite ? bf_unite(&into, &other.filter)
			   : bf_intersect(&model->filter, &other.filter, &test_host)) == BF_OK;
	for (uint64_t key = 0; key < game->keys; key++)
		model->copies[key] = unite ? model->copies[key] + other.copies[key]
								   : BF_MIN(model->copies[key], other.copies[key]);
	bf_release(&other.filter, &test_host);
	return passed;
}

static bool
play(Game *game)
{
	static const double rates[] = {0.5, 0.3, 0.1, 0.01, 1e-4, 1e-7};
	Model model;
	bool passed = true;

	game->rate = rates[random_below(&game->seed, BF_LENGTH(rates))];
	game->keys =
		1 + random_below(&game->seed, MAX_KEYS >> random_below(&game->seed, 6));
	game->capacity =
		1 + random_below(&game->seed, 4 * game->keys >> random_below(&game->seed, 7));
	game->first_key = game->seed << 20;
	start(game, &model, game->capacity);
	for (int turn = 0; turn < 30 && passed; turn++)
	{
		uint64_t move = random_below(&game->seed, 16);

		passed = (move < 7    ? add_some(game, &model)
				  : move < 13 ? remove_some(game, &model)
							  : combine(game, &model, move < 15)) &&
				 covers(game, &model);
	}
	bf_release(&model.filter, &test_host);
	return passed;
}

static void
test_games(const BfKind *kind, int games)
{
	Game game = {.kind = kind};
	int won = 0;

	while (won < games && play(&game))
		won++;
	check(won == games,
		  "%s never misses a held key in %d games, with %" PRIu64
		  " removals and %" PRIu64 " refused adds",
		  kind->name, won, game.removals, game.refusals);
}

static bool
remove_keys(BfFilter *filter, Keys keys)
{
	bool found = true;

	for (uint64_t i = 0; i < keys.count; i++)
		found &= bf_remove(filter, bf_one_word(bf_mix(keys.first + i * keys.step)));
	bf_drop_empty_layers(filter, &test_host);
	return found;
}

static void
test_removal_takes_effect(const BfKind *kind)
{
	const Keys even = {0, 2, 50000};
	const Keys odd = {1, 2, 50000};
	BfFilter filter;
	bool passed;

	build_from_runs(&filter, kind, 0.01, (Keys){0, 1, 100000}, even);
	passed = remove_keys(&filter, even) && count_matches(&filter, even) == even.count &&
			 remove_keys(&filter, (Keys){0, 1, 100000});
	check(passed && bf_is_empty(&filter), "%s is empty once every copy is removed",
		  kind->name);
	bf_release(&filter, &test_host);

	create_filter(&filter, kind, 0.01, 100);
	passed =
		add_keys(&filter, (Keys){0, 1, 100000}) == BF_OK && remove_keys(&filter, even);
	check(passed && count_matches(&filter, odd) == odd.count &&
			  count_matches(&filter, even) < even.count / 100 &&
			  remove_keys(&filter, odd) && bf_inspect(&filter, &test_host).keys < 1000,
		  "a grown %s filter keeps the other keys, and few of the removed ones",
		  kind->name);
	bf_release(&filter, &test_host);
}

static void
test_steady_churn(const BfKind *kind)
{
	BfFilter filter;
	size_t size;
	bool passed;

	create_filter(&filter, kind, 0.01, 2000);
	size = bf_image_size(&filter);
	passed = add_keys(&filter, (Keys){0, 1, 1900}) == BF_OK;
	for (uint64_t first = 0; first < 100000; first += 100)
		passed &= add_keys(&filter, (Keys){first + 1900, 1, 100}) == BF_OK &&
				  remove_keys(&filter, (Keys){first, 1, 100});
	check(passed && bf_image_size(&filter) == size &&
			  count_matches(&filter, (Keys){100000, 1, 1900}) == 1900,
		  "%s does not grow while keys come and go within its capacity", kind->name);
	bf_release(&filter, &test_host);
}

/* A copy that was left in at each removal would soon be one too many. */
static void
test_removal_from_grown_cuckoo(double rate, uint64_t capacity)
{
	const Keys all = {0, 1, 30000};
	const Keys odd = {1, 2, all.count / 2};
	BfFilter filter;
	bool passed;

	create_filter(&filter, &bf_cuckoo_kind, rate, capacity);
	passed = add_keys(&filter, all) == BF_OK && filter.layer_count > 1;
	for (int round = 0; round < 12; round++)
		passed &= remove_keys(&filter, odd) && add_keys(&filter, odd) == BF_OK;
	passed &= add_keys(&filter, odd) == BF_OK && remove_keys(&filter, all) &&
			  count_matches(&filter, odd) == odd.count && remove_keys(&filter, odd);
	check(passed && bf_is_empty(&filter),
		  "keys that come and go leave nothing in a cuckoo filter grown from %" PRIu64
		  " at %g",
		  capacity, rate);
	bf_release(&filter, &test_host);
}

static void
test_saturation(void)
{
	const Keys others = {100, 1, 20};
	BfFilter filter;
	size_t size;
	bool passed;

	create_filter(&filter, &bf_counting_kind, 0.1, 25);
	size = bf_image_size(&filter);
	passed = add_keys(&filter, others) == BF_OK &&
			 add_keys(&filter, (Keys){7, 0, 100000}) == BF_OK;
	check(passed && bf_image_size(&filter) == size &&
			  bf_count(&filter, bf_one_word(bf_mix(7)), NULL, NULL) == BF_COUNTLESS,
		  "one key 100,000 times saturates its counters, and grows nothing");
	check(remove_keys(&filter, (Keys){7, 0, 99999}) &&
			  bf_probe_one(&filter, bf_one_word(bf_mix(7))) &&
			  count_matches(&filter, others) == others.count,
		  "saturated counters stay as they are");
	bf_release(&filter, &test_host);
}

static void
test_folding(void)
{
	const Keys keys = {0, 1, 1000};
	BfLayer small = bf_plan_first_layer(&bf_counting_kind, 0.01, 1000);
	BfLayer large = small;
	BfFilter direct;
	BfFilter folded;
	BfFilter source;
	ListedKeys listed;

	large.bits *= 7;
	bf_init(&source, &bf_counting_kind, 0.01);
	bf_append_layer(&source, &large, &test_host);
	create_filter(&direct, &bf_counting_kind, 0.01, 1000);
	create_filter(&folded, &bf_counting_kind, 0.01, 1000);
	list_keys(&listed, keys, (Keys){7, 0, 40})->rewind(&listed);
	for (BfHashes hashes; (hashes = next_listed(&listed)).count > 0;)
	{
		bf_counting_kind.add(source.layers, hashes);
		bf_counting_kind.add(direct.layers, hashes);
	}
	bf_counting_kind.fold(folded.layers, source.layers, 0,
						  (size_t) bf_layer_bytes(&large));
	check(image_digest(&folded) == image_digest(&direct), "folding keeps every count");
	bf_release(&direct, &test_host);
	bf_release(&folded, &test_host);
	bf_release(&source, &test_host);
}

static void
test_colliding_fingerprints(void)
{
	BfFilter filter;
	uint64_t twin = 8;
	bool passed;

	create_filter(&filter, &bf_cuckoo_kind, 0.01, 10);
	add_keys(&filter, (Keys){7, 1, 1});
	while (!bf_probe_one(&filter, bf_one_word(bf_mix(twin))))
		twin++;
	passed = add_keys(&filter, (Keys){twin, 1, 1}) == BF_OK &&
			 bf_remove(&filter, bf_one_word(bf_mix(7))) &&
			 bf_probe_one(&filter, bf_one_word(bf_mix(twin))) &&
			 bf_remove(&filter, bf_one_word(bf_mix(twin)));
	check(passed && bf_is_empty(&filter), "keys with one fingerprint have a copy each");
	bf_release(&filter, &test_host);
}

/* Goes on far past the first failure, so that some succeed only by long searches. */
static void
test_failed_inserts(double rate)
{
	uint64_t held[MAX_KEYS];
	size_t count = 0;
	BfFilter filter;
	bool passed = true;

	create_filter(&filter, &bf_cuckoo_kind, rate, 1000);
	for (uint64_t key = 0; key < MAX_KEYS; key++)
	{
		uint64_t before = image_digest(&filter);

		held[count] = bf_mix(key);
		if (bf_cuckoo_kind.try_add(filter.layers, &held[count], 1) == 0)
			count++;
		else
			passed &= image_digest(&filter) == before;
	}
	for (size_t i = 0; i < count; i++)
		passed &= bf_remove(&filter, bf_one_word(held[i]));
	check(passed && count > 1000 && count < MAX_KEYS && bf_is_empty(&filter),
		  "a failed insert changes nothing, at the rate %g", rate);
	bf_release(&filter, &test_host);
}

static void
test_too_many_copies(void)
{
	BfStatus status = BF_OK;
	BfFilter filter;
	bool passed;

	create_filter(&filter, &bf_cuckoo_kind, 0.01, 1000);
	passed = add_keys(&filter, (Keys){100, 1, 500}) == BF_OK &&
			 add_keys(&filter, (Keys){7, 0, 8}) == BF_OK;
	check(passed && add_keys(&filter, (Keys){7, 0, 1}) == BF_TOO_MANY_COPIES &&
			  filter.layer_count == 1 &&
			  bf_count(&filter, bf_one_word(bf_mix(7)), NULL, NULL) == 8 &&
			  count_matches(&filter, (Keys){100, 1, 500}) == 500,
		  "the ninth copy is refused, and nothing is lost");
	bf_release(&filter, &test_host);

	check(build_from_keys(&filter, &bf_cuckoo_kind, 0.01, (Keys){7, 0, 100000}) ==
			  BF_TOO_MANY_COPIES,
		  "a self-sized build refuses one key 100,000 times");

	create_filter(&filter, &bf_cuckoo_kind, 0.01, 1000);
	for (uint64_t key = 0; key < 100000 && status == BF_OK; key++)
		status = add_keys(&filter, (Keys){key, 0, 8});
	check(status == BF_TOO_MANY_COPIES && bf_image_size(&filter) < 100000,
		  "keys that crowd their buckets are refused before the filter grows large");
	bf_release(&filter, &test_host);
}

/* The few entries left in an old layer match ever more keys, past the 8 that fit. */
static void
test_chance_matches_in_old_layer(void)
{
	const Keys later = {1000, 1, 300000};
	BfFilter filter;
	bool passed;

	create_filter(&filter, &bf_cuckoo_kind, 0.01, 100);
	passed = add_keys(&filter, (Keys){0, 1, 200}) == BF_OK &&
			 remove_keys(&filter, (Keys){3, 1, 190}) &&
			 add_keys(&filter, later) == BF_OK;
	check(passed && count_matches(&filter, later) == later.count &&
			  count_matches(&filter, (Keys){0, 1, 3}) == 3,
		  "distinct keys are never taken for too many copies");
	bf_release(&filter, &test_host);
}

/* Each side has five copies, which two buckets cannot hold together. */
static void
test_failed_merge(void)
{
	BfFilter sides[2];
	BfUnion into;
	bool passed = true;

	for (uint64_t side = 0; side < 2; side++)
	{
		create_filter(&sides[side], &bf_cuckoo_kind, 0.01, 1000);
		passed &= add_keys(&sides[side], (Keys){7, 0, 5}) == BF_OK &&
				  add_keys(&sides[side], (Keys){100 + side, 2, 200}) == BF_OK;
	}
	bf_union_init(&into, &sides[0], &test_host);
	passed &= bf_unite(&into, &sides[1]) == BF_OK && sides[0].layer_count == 2 &&
			  remove_keys(sides, (Keys){7, 0, 10}) &&
			  remove_keys(sides, (Keys){100, 1, 400});
	check(passed && bf_is_empty(sides),
		  "a merge that fails leaves each copy once, and removable");
	bf_release(&sides[0], &test_host);
	bf_release(&sides[1], &test_host);
}

/* The second hash is chosen so that both give one bf_hash_next(). */
static void
test_dropping_wide_repeats(void)
{
	const BfHash kinds[] = {{1, 2}, {3, bf_mix(1) ^ 2 ^ bf_mix(3)}, {1, 3}, {0, 0}};
	BfHashBuffer buffer;
	BfHashes kept;

	for (size_t i = 0; i < BF_BATCH; i++)
		bf_put_hash(&buffer, BF_TWO_WORDS, i, kinds[i / 2 % BF_LENGTH(kinds)]);
	kept =
		bf_hashes(buffer.words,
				  bf_drop_repeats(buffer.words, BF_BATCH, BF_TWO_WORDS, 1, &test_host),
				  BF_TWO_WORDS);
	check(kept.count == BF_LENGTH(kinds) &&
			  memcmp(kept.words, kinds, sizeof(kinds)) == 0,
		  "hashes of two words are repeats only if both words are");
}

static void
test_dropping_repeats(void)
{
	unsigned matter = bf_copies_that_matter(&bf_counting_kind);
	uint64_t hashes[3000];
	size_t copies[3] = {0};
	size_t kept;

	for (size_t i = 0; i < BF_LENGTH(hashes); i++)
		hashes[i] = i < 4 ? 2 : i % 2;
	kept = bf_drop_repeats(hashes, BF_LENGTH(hashes), BF_ONE_WORD, matter, &test_host);
	for (size_t i = 0; i < kept; i++)
		copies[hashes[i]]++;
	check(copies[0] == matter && copies[1] == matter && copies[2] == 4,
		  "dropping repeats keeps the copies that matter");
}

/* Bytes from outside can have a bucket's last slot in use and the others free. */
static void
test_gaps_in_buckets(void)
{
	uint64_t seed = 1;
	bool kept = true;

	for (int round = 0; round < 300; round++)
	{
		Keys keys = {seed << 8, 1, 40};
		BfFilter filter;

		create_filter(&filter, &bf_cuckoo_kind, 1e-5, 100);
		for (uint64_t bucket = 0; bucket < filter.layers->layout; bucket++)
		{
			uint64_t bit = (bucket * 4 + 3) * filter.layers->hashes + bucket % 16;

			filter.layers->data[bit / 8] |= (random_below(&seed, 3) > 0) << (bit % 8);
		}
		kept &= add_keys(&filter, keys) != BF_OK ||
				count_matches(&filter, keys) == keys.count;
		bf_release(&filter, &test_host);
	}
	check(kept, "a cuckoo table with gaps in its buckets loses no key");
}

int
main(int argc, char **argv)
{
	const BfKind *const kinds[] = {&bf_counting_kind, &bf_cuckoo_kind};

	bf_choose_kernel();
	for (size_t i = 0; i < BF_LENGTH(kinds); i++)
	{
		test_games(kinds[i], argc > 1 ? (int) strtol(argv[1], NULL, 10) : 600);
		test_removal_takes_effect(kinds[i]);
		test_steady_churn(kinds[i]);
	}
	test_removal_from_grown_cuckoo(0.1, 1);
	test_removal_from_grown_cuckoo(0.01, 1000);
	test_removal_from_grown_cuckoo(1e-6, 20000);
	test_saturation();
	test_folding();
	test_colliding_fingerprints();
	test_failed_inserts(0.01);
	test_failed_inserts(1e-7);
	test_too_many_copies();
	test_chance_matches_in_old_layer();
	test_failed_merge();
	test_dropping_repeats();
	test_dropping_wide_repeats();
	test_gaps_in_buckets();
	return 0;
}

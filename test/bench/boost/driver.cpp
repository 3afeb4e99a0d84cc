// The core's batch insert and probe of 64-bit keys, beside Boost.Bloom's fastest
// filter at the same error rate.  Both hash the keys within the time.
extern "C"
{
#include "core/budget.h"
#include "core/kernels/kernel.h"
}

#include <algorithm>
#include <boost/bloom.hpp>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <sys/mman.h>
#include <vector>

namespace
{

constexpr double error_rate = 0.01;
constexpr size_t huge_page = size_t{2} << 20;

// Both filters get the huge pages that the extension asks for.
template <typename T> struct HugePages
{
	using value_type = T;

	HugePages() = default;
	template <typename U> explicit HugePages(const HugePages<U> &)
	{
	}

	T *allocate(size_t count)
	{
		size_t bytes = (count * sizeof(T) / huge_page + 1) * huge_page;
		void *memory = std::aligned_alloc(huge_page, bytes);

		madvise(memory, bytes, MADV_HUGEPAGE);
		return static_cast<T *>(memory);
	}

	void deallocate(T *memory, size_t)
	{
		std::free(memory);
	}

	bool operator==(const HugePages &) const
	{
		return true;
	}
};

using Peer = boost::bloom::filter<uint64_t, 1, boost::bloom::fast_multiblock32<8>, 0,
								  boost::hash<uint64_t>, HugePages<unsigned char>>;
using Keys = std::vector<uint64_t>;

template <typename Work>
void
in_batches(const Keys &keys, Work work)
{
	uint64_t hashes[BF_BATCH];

	for (size_t at = 0; at < keys.size(); at += BF_BATCH)
	{
		size_t count = std::min<size_t>(BF_BATCH, keys.size() - at);

		bf_kernel->mix(&keys[at], count, hashes);
		work(hashes, count, at);
	}
}

template <typename Work>
void
keep_best(double *best, size_t count, Work work)
{
	auto start = std::chrono::steady_clock::now();

	work();
	std::chrono::duration<double, std::nano> took =
		std::chrono::steady_clock::now() - start;
	*best = std::min(*best, took.count() / static_cast<double>(count));
}

void
compare(size_t count)
{
	std::mt19937_64 random(count);
	Keys keys(count);
	Keys others(count);
	std::vector<uint8_t> found(count);
	BfLayer layer = bf_plan_first_layer(&bf_blocked_kind, error_rate, count);
	std::vector<uint8_t, HugePages<uint8_t>> bits(bf_layer_bytes(&layer));
	Peer peer(count, layer.limit);
	double insert[2] = {1e9, 1e9};
	double probe[2] = {1e9, 1e9};
	double rates[2] = {};
	auto rate = [&]
	{
		return static_cast<double>(std::count(found.begin(), found.end(), 1)) /
			   static_cast<double>(count);
	};

	std::generate(keys.begin(), keys.end(), std::ref(random));
	std::generate(others.begin(), others.end(), std::ref(random));
	layer.data = bits.data();

	// The peer's time is the better of its bulk and its single calls.
	for (size_t round = 0; round < 3 + 20000000 / count; round++)
	{
		keep_best(&insert[0], count,
				  [&]
				  {
					  in_batches(keys,
								 [&](const uint64_t *hashes, size_t n, size_t) {
									 bf_blocked_kind.add(
										 &layer, bf_hashes(hashes, n, BF_ONE_WORD));
								 });
				  });
		keep_best(&insert[1], count, [&] { peer.insert(keys.begin(), keys.end()); });
		keep_best(&insert[1], count,
				  [&]
				  {
					  for (uint64_t key : keys)
						  peer.insert(key);
				  });
		keep_best(&probe[0], count,
				  [&]
				  {
					  in_batches(others,
								 [&](const uint64_t *hashes, size_t n, size_t at) {
									 bf_blocked_kind.probe(
										 &layer, bf_hashes(hashes, n, BF_ONE_WORD),
										 &found[at]);
								 });
				  });
		rates[0] = rate();
		keep_best(&probe[1], count,
				  [&]
				  {
					  peer.may_contain(
						  others.begin(), others.end(),
						  [out = found.data()](uint64_t, bool maybe) mutable
						  { *out++ = maybe; });
				  });
		keep_best(&probe[1], count,
				  [&]
				  {
					  std::transform(others.begin(), others.end(), found.begin(),
									 [&](uint64_t key)
									 { return peer.may_contain(key); });
				  });
		rates[1] = rate();
	}
	std::printf(
		"%9zu keys, %-6s  insert %.2fx (%.2f ns)  probe %.2fx (%.2f ns)  bits per key %.2f vs %.2f  rate %.3f%% vs %.3f%%\n",
		count, bf_kernel->name, insert[1] / insert[0], insert[0], probe[1] / probe[0],
		probe[0], static_cast<double>(layer.bits) / static_cast<double>(count),
		static_cast<double>(peer.capacity()) / static_cast<double>(count),
		rates[0] * 100, rates[1] * 100);
}

} // namespace

int
main()
{
	bf_choose_kernel();
	for (size_t count : {100000, 5000000, 20000000, 100000000})
		compare(count);
}

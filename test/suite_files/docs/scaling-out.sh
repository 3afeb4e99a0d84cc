# shellcheck shell=bash
# The servers of docs/scaling-out.md, and what its output cannot show on every major.
# shellcheck source=test/lib/index.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../lib/index.sh"

# The coordinator's server reads this file too.
export PGSERVICEFILE=$BF_SCRATCH/services
for name in coordinator shard1 shard2 replica; do
	printf '[%s]\nhost=%s\ndbname=postgres\nuser=postgres\n' "$name" "$BF_SCRATCH/$name"
done >"$PGSERVICEFILE"
chmod a+r "$PGSERVICEFILE"

for name in coordinator shard1 shard2; do
	create_cluster "$name"
	start_cluster "$name"
done
start_standby replica shard1
on shard1 -c "ALTER SYSTEM SET synchronous_standby_names = '*'" -c 'ALTER SYSTEM SET synchronous_commit = remote_apply' \
	-c 'SELECT FROM pg_reload_conf()'
wait_for shard1 "EXISTS (SELECT FROM pg_stat_get_wal_senders() WHERE sync_state = 'sync')"

after_page() {
	local shipped
	shipped=$(grep -o 'Remote SQL: SELECT customer.*' docs/scaling-out.md)
	expect 'a join sends the filter to both shards' 2 "$(on coordinator -c '
		EXPLAIN VERBOSE SELECT count(*) FROM orders JOIN vips USING (customer)
		WHERE (SELECT bloom_agg(customer) FROM vips) @> orders.customer' | grep -cF "$shipped")"
	expect 'a look-up passes over the shard that lacks the key' 'Foreign Scan on orders_2' \
		"$(on coordinator -c 'EXPLAIN ANALYZE SELECT * FROM find_order(7)' | grep 'never executed' | grep -o 'Foreign Scan on orders_.')"
	remove_clusters coordinator replica shard1 shard2
}

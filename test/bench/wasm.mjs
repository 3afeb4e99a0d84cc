// wasm.mjs PACKAGE TYPE SIZE: the ES module beside npm's bloomfilter, whose script is PACKAGE.
import { execFileSync } from 'node:child_process';
import { openFilter } from '../../build/wasm/bloomfilter.mjs';

const [packagePath, type, size] = process.argv.slice(2);
const { BloomFilter } = await import(packagePath);
const count = Number(size);
const sql = (query) => execFileSync('psql', ['-XqAtc', query], { maxBuffer: Infinity }).toString().trim();
const keysOf = (table, limit) => JSON.parse(sql(`SELECT json_agg(key) FROM (SELECT key FROM ${sql(`SELECT ${table}`)} LIMIT ${limit}) k`));

const ours = await openFilter(Buffer.from(sql(`SELECT encode(f::bytea, 'hex') FROM ${sql(`SELECT bench.filter('${type}', ${count})`)}`), 'hex'));
const theirs = BloomFilter.withTargetError(count, 0.01);
for (const key of keysOf(`bench.keys('${type}', ${count})`, count)) theirs.add(key);
const probes = keysOf(`bench.probes('${type}', ${count})`, 100000);

// A loop each, so that neither call site sees both filters.
const loops = [
  () => { let found = 0; for (const key of probes) found += ours.mightContain(key); return found; },
  () => { let found = 0; for (const key of probes) found += theirs.test(key); return found; },
  () => { let found = 0; for (const answer of ours.mightContainEach(probes)) if (answer) found++; return found; },
];
const best = loops.map(() => Infinity);
for (let round = 0; round < 20; round++) {
  loops.forEach((loop, i) => {
    const started = performance.now();
    if (loop() < probes.length / 10) throw new Error('keys were missed');
    best[i] = Math.min(best[i], (performance.now() - started) / 1000);
  });
}
const [one, baseline, each] = best.map((seconds) => (probes.length / seconds / 1e6).toFixed(1));
console.log(sql(`SELECT bench.line('Node.js, ' || label, ${best[1] / Math.min(best[0], best[2])}, '>= 2',
    'millions of probes a second: ${one} one by one, ${each} in a batch, baseline ${baseline}')
  FROM bench.inputs('{${type}}', '{${count}}')`));

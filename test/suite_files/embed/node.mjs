// node.mjs CASES: the npm package under Node.js.  Run a copy in a project that has installed it.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { openFilter } from 'pg-bloomfilter';
import { compare, fromHex } from './compare.mjs';

const check = (passed, name) => console.log(`${passed ? 'ok' : 'not ok'} - ${name}`);
const bytesOf = (filter) => fromHex(execFileSync('psql', ['-XAtc', `SELECT ${filter}`], { encoding: 'utf8' }).trim());

async function refuses(action, cause, name) {
  const error = await (async () => action())().then(() => null, (thrown) => thrown);
  check(cause.test(error?.message ?? ''), `refuses ${name}`);
}

console.log((await compare(openFilter, readFileSync(process.argv[2], 'utf8'), 'Node.js')).join('\n'));

const bytes = bytesOf("bloom_create() + 'alice'::text + U&'\\FFFD' + ''::text");
await refuses(() => openFilter(bytes.subarray(0, -1)), /shorter than its layers/, 'a filter that is cut short');
await refuses(() => openFilter(bytes.map((byte, i) => byte ^ (i === 100))), /checksum/, 'a changed bit');
await refuses(() => openFilter(new Uint8Array()), /too short/, 'no bytes');
await refuses(() => openFilter('\\x424c4d46'), /Uint8Array/, 'a string for bytes');
await refuses(() => openFilter(bytesOf('bloom_create() + 1.5::real')), /text, integer, uuid, inet or bytea/, 'a filter of reals');
await refuses(() => openFilter(bytesOf('bloom_create() + ROW(1, ROW(2, 3))')), /rows of those/, 'a filter of nested rows');
await refuses(() => openFilter(bytesOf("bloom_create(kind => 'guava') + 1")), /another system/, 'a guava filter');

const texts = await openFilter(bytes.buffer, new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve('pg-bloomfilter/bloomfilter.wasm'))));
bytes.fill(0);
check(texts.mightContain('alice') && texts.mightContain('') && !texts.mightContain('bob'), 'a filter is a copy, in the given module');
check(texts.mightContain('\ud800'), 'half a surrogate pair is the character that a driver would send');
check(texts.mightContain(`alice${' '.repeat(1 << 24)}`) && texts.mightContain('alice'), 'a key can be larger than the memory so far');
for (const key of [7, null, undefined, new Uint8Array(1)])
  await refuses(() => texts.mightContain(key), /must be a string/, `${key} as text`);
check(texts.mightContainEach(new Set(['bob\0alice', 'alice', '', `alice${' '.repeat(1 << 21)}`])).join() === 'false,true,true,true' &&
  texts.mightContainEach(['alice\0bob', 'alice']).join() === 'false,true', 'a batch may have long keys, and keys with a zero');
check(texts.mightContainEach(['\ud83d', '\ude00', 'alice']).join() === 'true,true,true', 'and halves of a surrogate pair in a row');
const longest = Array.from({ length: 2500 }, (_, i) => (i % 3 ? 'alice' : 'bob').padEnd(64));
check(texts.mightContainEach(longest).every((answer, i) => answer === (i % 3 > 0)), 'and short ASCII keys, which are copied together');
await refuses(() => texts.mightContainEach(['alice', 7]), /must be a string/, 'a batch with a number');
await refuses(() => texts.mightContainEach('alice'), /not a string/, 'one key for many');

const integers = await openFilter(bytesOf('bloom_create() + 7.00 + 0'));
check(integers.mightContain(7) && integers.mightContain('+7') && integers.mightContain(-0), 'a whole numeric is an integer');
for (const key of [1.5, 2 ** 53, NaN, 2n ** 63n, '9223372036854775808', '7.5', '', '0x7'])
  await refuses(() => integers.mightContain(key), /must be a safe integer/, `"${key}" as an integer`);

const uuids = await openFilter(bytesOf("bloom_create() + md5('')::uuid"));
for (const key of ['', 'a'.repeat(31), 'a'.repeat(33), `${'a'.repeat(31)}g`, `${'a'.repeat(31)}é`, new Uint8Array(15)])
  await refuses(() => uuids.mightContain(key), /must be a uuid/, `"${key}" as a uuid`);
await refuses(() => uuids.mightContainEach(['a'.repeat(32), 'a']), /must be a uuid/, 'a batch with a string that is no uuid');

const addresses = await openFilter(bytesOf("bloom_create() + inet '10.0.0.1'"));
for (const key of ['10.0.0', '10.0.0.1/33', '10.0.0.1\0', '1'.repeat(99), 167772161, new Uint8Array(5)])
  await refuses(() => addresses.mightContain(key), /must be an IP address/, `${JSON.stringify(key).slice(0, 20)} as an address`);

const rows = await openFilter(bytesOf("bloom_create() + ROW(7, repeat('n', 70)::name)"));
check(rows.mightContain([7, 'n'.repeat(70)]) && rows.mightContain([7, 'n'.repeat(63)]) && !rows.mightContain([7, 'n']),
  'a field that the server would cut to a name is a maybe');
for (const key of [[7], [7, 'a', 1], [7, 7], ['a', 'a'], [7, undefined], '7a'])
  await refuses(() => rows.mightContain(key), /must be an array of \(integer, text\)/, `${JSON.stringify(key)} as a row`);

const empty = await openFilter(bytesOf('bloom_create()'));
check(empty.keyType === null && !empty.mightContain('a') && !empty.mightContain(1), 'a filter that never had a key holds none');

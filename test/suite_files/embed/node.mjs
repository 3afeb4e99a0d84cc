// node.mjs CASES: the ES module under Node.js.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { openFilter } from '../../../build/wasm/bloomfilter.mjs';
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
await refuses(() => openFilter(bytesOf('bloom_create() + 1.5::real')), /text, integer, uuid or bytea/, 'a filter of reals');
await refuses(() => openFilter(bytesOf("bloom_create(kind => 'guava') + 1")), /another system/, 'a guava filter');

const texts = await openFilter(bytes.buffer, new WebAssembly.Module(readFileSync(new URL('../../../build/wasm/bloomfilter.wasm', import.meta.url))));
bytes.fill(0);
check(texts.mightContain('alice') && texts.mightContain('') && !texts.mightContain('bob'), 'a filter is a copy, in the given module');
check(texts.mightContain('\ud800'), 'half a surrogate pair is the character that a driver would send');
check(texts.mightContain(`alice${' '.repeat(1 << 24)}`) && texts.mightContain('alice'), 'a key can be larger than the memory so far');
for (const key of [7, null, undefined, new Uint8Array(1)])
  await refuses(() => texts.mightContain(key), /must be a string/, `${key} as text`);

const integers = await openFilter(bytesOf('bloom_create() + 7.00 + 0'));
check(integers.mightContain(7) && integers.mightContain('+7') && integers.mightContain(-0), 'a whole numeric is an integer');
for (const key of [1.5, 2 ** 53, NaN, 2n ** 63n, '9223372036854775808', '7.5', '', '0x7'])
  await refuses(() => integers.mightContain(key), /must be a safe integer/, `"${key}" as an integer`);

const uuids = await openFilter(bytesOf("bloom_create() + md5('')::uuid"));
for (const key of ['', 'a'.repeat(31), 'a'.repeat(33), `${'a'.repeat(31)}g`, `${'a'.repeat(31)}é`, new Uint8Array(15)])
  await refuses(() => uuids.mightContain(key), /must be a uuid/, `"${key}" as a uuid`);

const empty = await openFilter(bytesOf('bloom_create()'));
check(empty.keyType === null && !empty.mightContain('a') && !empty.mightContain(1), 'a filter that never had a key holds none');

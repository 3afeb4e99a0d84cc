// The README's queries with bound parameters, from node-postgres, which sends them all untyped.
const { isDeepStrictEqual, inspect } = require('node:util');
const { Client } = require('pg');

const keys = {
  text: ['grüß', 'other'],
  bigint: [7, 2n ** 60n],
  numeric: [7.5, '1e30'],
  float8: [0.1, 0.2],
  uuid: ['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12'],
  bytea: [Buffer.from('key '), Buffer.from('key')],
  boolean: [true, false],
  date: [new Date(2024, 1, 3), new Date(2024, 2, 2)],
  timestamp: [new Date(2024, 1, 3, 4, 5), new Date(2024, 1, 3)],
  timestamptz: [new Date(0), new Date(1)],
};

function check(name, got, expected) {
  console.log(isDeepStrictEqual(got, expected) ? `ok - node: ${name}` : `not ok - node: ${name}: ${inspect(got)}`);
}

async function main() {
  const client = new Client();
  const value = (text, ...values) =>
    client.query({ text, values, rowMode: 'array' }).then((result) => result.rows[0][0], (error) => error.message);

  await client.connect();
  for (const [type, [key, other]] of Object.entries(keys)) {
    await client.query(`CREATE TEMP TABLE taken AS SELECT bloom_agg($1::${type}, $2) AS f`, [key, 1e-9]);
    const answers = [
      await value('SELECT f @> $1 FROM taken', key),
      await value('SELECT $1 <@ f FROM taken', other),
      await value('SELECT f && $1 FROM taken', [other, key]),
      await value('SELECT bloom_might_contain_each(f, $1) FROM taken', [key, null, other]),
      await value('SELECT bloom_add_all(f, $1) @> $2 FROM taken', [other], other),
    ];
    check(type, answers, [true, false, true, [true, null, false], true]);
    await client.query('DROP TABLE taken');
  }

  const create = 'bloom_create($1, $2) + $3';
  const bytes = await value(`SELECT (${create})::bytea`, 0.01, 1000, 'alice');
  check('the bytes are those of the text', `\\x${bytes.toString('hex')}`, await value(`SELECT ${create}`, 0.01, 1000, 'alice'));
  check('a Buffer can be a filter', await value('SELECT $1::bloom @> $2', bytes, 'alice'), true);

  // A Buffer is sent as it is, and the server takes an untyped key for text.
  const raw = Buffer.from('\\\\host');
  check('raw bytes need a cast', await value('SELECT bloom_agg($1::bytea) @> $2::bytea', raw, raw), true);
  check('raw bytes are not misread', await value('SELECT bloom_agg($1::bytea) @> $2', raw, raw),
    'key with a backslash could be raw or escaped bytes');
  await client.end();
}

main();

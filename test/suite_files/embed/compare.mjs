// Compares the module's answers with SQL's, in Node.js or a browser.

export function fromHex(text) {
  return Uint8Array.from({ length: text.length / 2 - 1 }, (_, i) => parseInt(text.substr(2 * i + 2, 2), 16));
}

// The ways to write a key of each type, which are used in turn.
const forms = {
  text: [String],
  integer: [String, BigInt, (key) => (Number.isSafeInteger(Number(key)) ? Number(key) : ` ${key} `)],
  uuid: [String, (key) => ` {${key.toUpperCase()}}\n`, (key) => key.replaceAll('-', ''),
    (key) => fromHex(`\\x${key.replaceAll('-', '')}`), String],
  inet: [String, (key) => ` ${key.toUpperCase().replace(/^([\d.]+)\/32$|\/128$/, '$1')} `,
    (key) => (/^[\d.]+\/32$/.test(key) ? Uint8Array.from(key.slice(0, -3).split('.')) : key)],
  bytea: [fromHex],
  '(integer, text, uuid, inet)': [(key) => key, ([integer, ...rest]) => [integer && BigInt(integer), ...rest]],
};

// Takes the output of cases.sql, and returns a line for each filter.
export async function compare(openFilter, cases, where) {
  const lines = [];
  for (const { type, keys, filters } of cases.trim().split(/\n(?=\{)/).map(JSON.parse)) {
    const written = keys.map((key, i) => forms[type][i % forms[type].length](key));
    for (const { kind, layers, bytes, answers } of filters) {
      const filter = await openFilter(fromHex(bytes));
      const same = filter.kind === kind && filter.keyType === type && answers.includes('0') && answers.includes('1') &&
        [written.map(filter.mightContain), filter.mightContainEach(written), filter.mightContainEach(type === 'bytea' ? written : keys)]
          .every((found) => found.map(Number).join('') === answers);
      lines.push(`${same ? 'ok' : 'not ok'} - ${where} answers as SQL does for ${keys.length} ${type} keys: ${kind}, layers: ${layers}`);
    }
  }
  // For each type of key there are five kinds, of which four also grow.
  const wanted = Object.keys(forms).length * 9;
  if (lines.length !== wanted) lines.push(`not ok - ${where} was given ${lines.length} filters, not ${wanted}`);
  return lines;
}

// Probes a filter that was built in SQL, in a browser, a worker or Node.js.
// The work is done by bloomfilter.wasm, which is the extension's own core.  The build
// puts that in front of this script, as MODULE_BASE64.

const HEADER_BYTES = 16;
const WRONG_KEY_TYPE = -1;
const FIRST_KEY_BUFFER = 4096;
const BATCH = 1024;
const LONGEST_IN_BATCH = 64;
const BATCH_BYTES = BATCH * (2 + LONGEST_IN_BATCH);

// As BfFieldForm in bloomfilter.h.
const NULL_FIELD = 0;
const STRING_FIELD = 2;
const BYTES_FIELD = 3;
const FIELD_HEADER = 5;

// Up to this many characters, a loop copies faster than TextEncoder is called.
const SHORT_TEXT = 32;

const encoder = new TextEncoder();

let defaultModule;

const compileDefaultModule = () => WebAssembly.compile(Uint8Array.from(atob(MODULE_BASE64), (byte) => byte.charCodeAt(0)));

function asBytes(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  throw new TypeError('a bloom filter is opened from the bytes of f::bytea, as an ArrayBuffer or a Uint8Array');
}

// An instance of the module, which holds one filter and a buffer for its keys.
class Instance {
  constructor(wasm, bytes) {
    this.wasm = wasm;
    wasm._initialize();
    this.resizeKey(HEADER_BYTES).set(bytes.subarray(0, HEADER_BYTES));
    const place = this.view(wasm.bf_wasm_filter_buffer(bytes.length), bytes.length);
    place.set(bytes);
    const problem = this.string(wasm.bf_wasm_open(place.byteOffset, bytes.length));
    if (problem !== null) throw new Error(`invalid bloom filter: ${problem}`);
    this.resizeKey(FIRST_KEY_BUFFER);
  }

  view(address, size) {
    if (address === 0) throw new RangeError(`a bloom filter has no room for ${size} bytes`);
    return new Uint8Array(this.wasm.memory.buffer, address >>> 0, size);
  }

  string(address) {
    const bytes = new Uint8Array(this.wasm.memory.buffer, address);
    return address === 0 ? null : new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  resizeKey(size) {
    this.key = this.view(this.wasm.bf_wasm_key_buffer(size), size);
    this.keyWords = new DataView(this.key.buffer, this.key.byteOffset, size);
    return this.key;
  }

  // These fill the key buffer.  The first two return the length.
  putBytes(bytes) {
    if (bytes.length > this.key.length) this.resizeKey(bytes.length);
    this.key.set(bytes);
    return bytes.length;
  }

  putText(text) {
    const length = text.length;
    if (length <= SHORT_TEXT) {
      const words = this.keyWords;
      let all = 0;
      let i = 0;
      for (; i + 4 <= length; i += 4) {
        const a = text.charCodeAt(i), b = text.charCodeAt(i + 1), c = text.charCodeAt(i + 2), d = text.charCodeAt(i + 3);
        all |= a | b | c | d;
        words.setInt32(i, a | (b << 8) | (c << 16) | (d << 24), true);
      }
      let last = 0;
      for (let j = length - 1; j >= i; j--) {
        const unit = text.charCodeAt(j);
        all |= unit;
        last = (last << 8) | unit;
      }
      words.setInt32(i, last, true);
      if (all < 0x80) return length;
    }
    // UTF-8 takes at most three bytes for each of a string's units.
    if (3 * length > this.key.length) return this.putBytes(encoder.encode(text));
    return encoder.encodeInto(text, this.key).written;
  }

  putRow(fields) {
    const parts = fields.map((field) => (typeof field === 'string' ? encoder.encode(field) : field ?? new Uint8Array()));
    const size = parts.reduce((sum, part) => sum + FIELD_HEADER + part.length, 0);
    if (size > this.key.length) this.resizeKey(size);
    let at = 0;
    parts.forEach((part, i) => {
      this.key[at] = fields[i] === null ? NULL_FIELD : typeof fields[i] === 'string' ? STRING_FIELD : BYTES_FIELD;
      this.keyWords.setUint32(at + 1, part.length, true);
      this.key.set(part, at + FIELD_HEADER);
      at += FIELD_HEADER + part.length;
    });
  }

  // Copying one long string costs far less than many short ones.  Null unless all are short, and ASCII.
  probeStrings(keys, first, count) {
    if (this.key.length < BATCH_BYTES) this.resizeKey(BATCH_BYTES);
    const lengths = this.keyWords;
    for (let i = 0; i < count; i++) {
      const key = keys[first + i];
      if (typeof key !== 'string' || key.length > LONGEST_IN_BATCH) return null;
      lengths.setUint16(2 * i, key.length, true);
    }
    const all = keys.slice(first, first + count).join('');
    const { read, written } = encoder.encodeInto(all, this.key.subarray(2 * BATCH));
    const answers = read === all.length && written === read ? this.wasm.bf_wasm_strings(count) : 0;
    return answers === 0 ? null : this.view(answers, count);
  }
}

const expected = {
  text: 'a string',
  integer: 'a safe integer, or a bigint or a string of digits that fits in 64 bits',
  uuid: 'a uuid, as a string or a Uint8Array of 16 bytes',
  inet: 'an IP address, as a string or a Uint8Array of 4 or 16 bytes',
  bytea: 'a Uint8Array',
};

function refuse(keyType) {
  throw new TypeError(`a key of this bloom filter must be ${expected[keyType] ?? `an array of ${keyType}`}`);
}

// A larger number has been rounded, so it may not be the key that was meant.
const isInteger = (key) => Number.isSafeInteger(key) || (typeof key === 'bigint' && BigInt.asIntN(64, key) === key);

// Each of these makes a function that gives a BfAnswer.
function scalarProbe(instance, { bf_wasm_field: field, bf_wasm_number: number, bf_wasm_bigint: bigint }) {
  return (key) => {
    if (typeof key === 'string') return field(STRING_FIELD, instance.putText(key));
    if (isInteger(key)) return typeof key === 'number' ? number(key) : bigint(key);
    return key instanceof Uint8Array ? field(BYTES_FIELD, instance.putBytes(key)) : WRONG_KEY_TYPE;
  };
}

function rowProbe(instance, { bf_wasm_row: row }, types) {
  const isGiven = (field) => field === null || typeof field === 'string' || field instanceof Uint8Array;
  return (key) => {
    if (!Array.isArray(key) || key.length !== types.length) return WRONG_KEY_TYPE;
    const fields = Array.from(key, (field, i) => (types[i] === 'integer' && isInteger(field) ? String(field) : field));
    if (!fields.every(isGiven)) return WRONG_KEY_TYPE;
    instance.putRow(fields);
    return row(fields.length);
  };
}

// bloomfilter.d.mts describes this and what it returns.
export async function openFilter(bytes, module) {
  bytes = asBytes(bytes);
  module ??= defaultModule ??= await compileDefaultModule();
  const wasm = (await WebAssembly.instantiate(module)).exports;
  const instance = new Instance(wasm, bytes);
  const keyType = instance.string(wasm.bf_wasm_key_type());
  const isRow = keyType?.startsWith('(');
  const probe = keyType === null ? () => 0
    : isRow ? rowProbe(instance, wasm, keyType.slice(1, -1).split(', ')) : scalarProbe(instance, wasm);

  function mightContain(key) {
    const answer = probe(key);
    return answer !== WRONG_KEY_TYPE ? answer !== 0 : refuse(keyType);
  }

  function mightContainEach(keys) {
    if (typeof keys === 'string' || typeof keys?.[Symbol.iterator] !== 'function')
      throw new TypeError('the keys must be an array, or another iterable that is not a string');
    if (!Array.isArray(keys)) keys = Array.from(keys);
    const answers = new Array(keys.length);
    for (let first = 0; first < keys.length; first += BATCH) {
      const count = Math.min(keys.length - first, BATCH);
      const found = isRow ? null : instance.probeStrings(keys, first, count);
      if (found !== null) for (let i = 0; i < count; i++) answers[first + i] = found[i] !== 0;
      else for (let i = first; i < first + count; i++) answers[i] = mightContain(keys[i]);
    }
    return answers;
  }

  return { kind: instance.string(wasm.bf_wasm_kind()), keyType, mightContain, mightContainEach };
}

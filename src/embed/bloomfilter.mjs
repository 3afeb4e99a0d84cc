// Probes a filter that was built in SQL, in a browser, a worker or Node.js.
// The work is done by bloomfilter.wasm, which is the extension's own core.

const HEADER_BYTES = 16;
const WRONG_KEY_TYPE = -1;
const FIRST_KEY_BUFFER = 4096;

// Up to this many characters, a loop copies faster than TextEncoder is called.
const SHORT_TEXT = 32;

const encoder = new TextEncoder();

let defaultModule;

async function compileDefaultModule() {
  const url = new URL('bloomfilter.wasm', import.meta.url);
  if (url.protocol === 'file:') return WebAssembly.compile(await (await import('node:fs/promises')).readFile(url));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`could not fetch ${url}: status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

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

  // These two fill the key buffer, and return the length.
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
}

function refuse(expected) {
  throw new TypeError(`a key of this bloom filter must be ${expected}`);
}

// For each type of key, what makes a filter's mightContain.
const probes = {
  text: (instance, { bf_wasm_text: text }) => (key) =>
    typeof key === 'string' ? text(instance.putText(key)) !== 0 : refuse('a string'),

  bytea: (instance, { bf_wasm_bytea: bytea }) => (key) =>
    key instanceof Uint8Array ? bytea(instance.putBytes(key)) !== 0 : refuse('a Uint8Array'),

  integer: (_, { bf_wasm_number: number, bf_wasm_bigint: bigint }) => (key) => {
    // A larger number has been rounded, so it may not be the key that was meant.
    if (Number.isSafeInteger(key)) return number(key) !== 0;
    if (typeof key === 'string' && /^\s*[+-]?\d+\s*$/.test(key)) key = BigInt(key);
    if (typeof key === 'bigint' && BigInt.asIntN(64, key) === key) return bigint(key) !== 0;
    refuse('a safe integer, or a bigint or a string of digits that fits in 64 bits');
  },

  uuid: (instance, { bf_wasm_uuid: uuid, bf_wasm_uuid_text: uuidText }) => (key) => {
    const answer = typeof key === 'string' ? uuidText(instance.putText(key))
      : key instanceof Uint8Array ? uuid(instance.putBytes(key)) : WRONG_KEY_TYPE;
    return answer !== WRONG_KEY_TYPE ? answer !== 0 : refuse('a uuid, as a string or a Uint8Array of 16 bytes');
  },

  null: () => () => false,
};

/**
 * @typedef {object} BloomFilter
 * @property {string} kind
 * @property {'text' | 'integer' | 'uuid' | 'bytea' | null} keyType null if it has never had a key
 * @property {(key: string | number | bigint | Uint8Array) => boolean} mightContain
 *   False if the key is certainly absent.  Throws if the key is not of the filter's type.
 */

/**
 * Opens the bytes of `f::bytea`, and rejects if they are damaged.  The filter has a copy
 * in an instance of its own, which is collected with it.
 *
 * @param {ArrayBuffer | ArrayBufferView} bytes
 * @param {WebAssembly.Module} [module] bloomfilter.wasm, where it cannot be loaded from beside this file
 * @returns {Promise<BloomFilter>}
 */
export async function openFilter(bytes, module) {
  bytes = asBytes(bytes);
  module ??= defaultModule ??= await compileDefaultModule();
  const wasm = (await WebAssembly.instantiate(module)).exports;
  const instance = new Instance(wasm, bytes);
  const keyType = instance.string(wasm.bf_wasm_key_type());
  return { kind: instance.string(wasm.bf_wasm_kind()), keyType, mightContain: probes[keyType](instance, wasm) };
}

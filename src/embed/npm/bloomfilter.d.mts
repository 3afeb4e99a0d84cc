/** A string may also stand for an integer, a uuid or an IP address. */
export type Field = string | number | bigint | Uint8Array;

/** A row is an array of its fields. */
export type Key = Field | readonly (Field | null)[];

export interface BloomFilter {
  readonly kind: 'blocked' | 'classic' | 'counting' | 'cuckoo' | 'static';

  /** Null if the filter has never had a key. A row's is a list such as `(integer, text)`. */
  readonly keyType: 'text' | 'integer' | 'uuid' | 'inet' | 'bytea' | `(${string})` | null;

  /** False if the key is certainly absent. Throws a TypeError if it is not of the filter's type. */
  mightContain(key: Key): boolean;

  /** The same for each key. */
  mightContainEach(keys: Iterable<Key>): boolean[];
}

/**
 * Opens the bytes of `f::bytea`, and rejects if they are damaged. The filter has its own copy, and needs no closing.
 *
 * @param module A `WebAssembly.Module` of `pg-bloomfilter/bloomfilter.wasm`, where a script may not compile one itself.
 */
export function openFilter(bytes: ArrayBuffer | ArrayBufferView, module?: object): Promise<BloomFilter>;

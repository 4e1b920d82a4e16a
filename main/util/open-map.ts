/**
 * A map for what is open, such as requests that wait, which is emptied again and again. V8 gives a `Map` that has lived
 * long a new table among the long-lived objects each time it is emptied, where that garbage lies until the heap has
 * grown severalfold. So this one starts a new `Map` when it is empty.
 */
export class OpenMap<Key, Value> {
  private map = new Map<Key, Value>()

  get size(): number {
    return this.map.size
  }

  has(key: Key): boolean {
    return this.map.has(key)
  }

  get(key: Key): Value | undefined {
    return this.map.get(key)
  }

  set(key: Key, value: Value): void {
    this.map.set(key, value)
  }

  delete(key: Key): void {
    if (this.map.delete(key) && this.map.size === 0) this.map = new Map()
  }

  clear(): void {
    this.map.clear()
  }

  keys(): IterableIterator<Key> {
    return this.map.keys()
  }

  values(): IterableIterator<Value> {
    return this.map.values()
  }

  [Symbol.iterator](): IterableIterator<[Key, Value]> {
    return this.map.entries()
  }
}

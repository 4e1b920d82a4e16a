/**
 * A map for what is open, such as requests that wait, whose entries soon go. As entries go, V8 gives a `Map` that has
 * lived long one new table after another among the long-lived objects. The old tables, and all that they held, stay until
 * the heap has grown severalfold. So this one moves to a new `Map` now and then. An iterator stays with the old one.
 */
export class OpenMap<Key, Value> {
  private map = new Map<Key, Value>()
  private deleted = 0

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
    if (!this.map.delete(key) || ++this.deleted <= this.map.size) return
    this.map = this.map.size === 0 ? new Map() : new Map(this.map)
    this.deleted = 0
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

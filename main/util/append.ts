/** Adds to the list that a map has under a key. */
export function append<Key, Item>(
  map: { get(key: Key): Item[] | undefined; set(key: Key, items: Item[]): unknown },
  key: Key,
  item: Item,
): void {
  const list = map.get(key)
  if (list) list.push(item)
  // V8 may put all the lists of one literal among the long-lived objects, though most of these soon go.
  else map.set(key, Array.of(item))
}

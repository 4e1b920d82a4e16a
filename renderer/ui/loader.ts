/**
 * A function that reads a value and stores it, however often it is called. A slow read may end after one that began
 * later, and its value is then dropped.
 */
export function loaderOf<Value>(read: () => Promise<Value>, store: (value: Value) => void): () => Promise<void> {
  let begun = 0
  let stored = 0
  return async () => {
    const turn = ++begun
    const value = await read()
    if (turn < stored) return
    stored = turn
    store(value)
  }
}

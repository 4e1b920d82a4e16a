/**
 * `{ ...base, ...more }`, for code that runs for every call or step. On Node 20, an object literal that begins with a
 * spread and then adds a key gets a hidden class of its own each time, which is slow, and stays until a full collection.
 */
export function extended<Base extends object, More extends object>(base: Base, more: More): Base & More {
  return Object.assign({}, base, more)
}

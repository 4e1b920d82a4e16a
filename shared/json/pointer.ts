/** JSON Pointers (RFC 6901), and the `$ref` of a schema. */

export const pointerTo = (parent: string, key: string | number): string =>
  `${parent}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`

const unescaped = (key: string): string => key.replaceAll('~1', '/').replaceAll('~0', '~')

export const keysOfPointer = (pointer: string): string[] => pointer.split('/').slice(1).map(unescaped)

/** A reference is a URI, so its pointer is percent-encoded. One with a stray percent sign is taken as written. */
export function keysOfReference(reference: string): string[] {
  try {
    return reference.split('/').slice(1).map(decodeURIComponent).map(unescaped)
  } catch {
    return keysOfPointer(reference)
  }
}

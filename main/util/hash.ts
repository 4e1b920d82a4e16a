/** FNV-1a, as 32 bits with no sign. It need only tell texts apart, and each command would pay for loading node:crypto. */
export function quickHash(text: string, seed = 0x811c9dc5): number {
  let hash = seed
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  return hash >>> 0
}

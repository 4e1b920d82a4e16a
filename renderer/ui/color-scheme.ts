export const DARK_SCHEME = matchMedia('(prefers-color-scheme: dark)')

/** Returns a function that stops listening. */
export function onSchemeChange(listener: () => void): () => void {
  DARK_SCHEME.addEventListener('change', listener)
  return () => DARK_SCHEME.removeEventListener('change', listener)
}

export const DARK_SCHEME = matchMedia('(prefers-color-scheme: dark)')

/** Returns a function that stops listening. */
export function onSchemeChange(listener: () => void): () => void {
  DARK_SCHEME.addEventListener('change', listener)
  return () => DARK_SCHEME.removeEventListener('change', listener)
}

/** A colour of the theme as `#rrggbb`, for what CSS does not draw. Only an element can resolve its `light-dark()`. */
export function themeColor(name: string): string {
  document.head.style.forcedColorAdjust = 'none'
  document.head.style.color = `var(--${name})`
  const channels = getComputedStyle(document.head).color.match(/\d+/g) ?? []
  return `#${Uint8Array.from(channels, Number).toHex()}`
}

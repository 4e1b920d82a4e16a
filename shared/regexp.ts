/** Gives a pattern that matches the text and nothing else. It is valid inside a character class, and with any flags. */
export function escapeRegExp(text: string): string {
  return text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&').replaceAll('-', '\\x2d')
}

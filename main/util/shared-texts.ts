const MOST_SHARED = 10_000

/** A slice of a text keeps all of that text in memory, and its copy does not. */
export const ownCopy = (text: string): string => structuredClone(text)

/** Gives one copy of each text that recurs, such as a tool's name. Texts that all differ are only copied. */
export class SharedTexts {
  private readonly texts = new Map<string, string>()

  of(text: string): string {
    const known = this.texts.get(text)
    if (known !== undefined) return known
    const copy = ownCopy(text)
    if (this.texts.size < MOST_SHARED) this.texts.set(copy, copy)
    return copy
  }
}

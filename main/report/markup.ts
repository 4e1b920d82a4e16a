/** Builds XML and HTML in which every value that is put in stays text. A part that is a function is made when it is written. */
export class Markup {
  constructor(
    private readonly fixed: readonly string[],
    private readonly parts: Part[],
  ) {}

  *pieces(): Generator<string> {
    for (const [at, piece] of this.fixed.entries()) {
      yield piece
      yield* piecesOf(this.parts[at])
    }
  }
}

type Part = string | number | Markup | Part[] | (() => Part) | undefined | false

function* piecesOf(part: Part): Generator<string> {
  if (part instanceof Markup) yield* part.pieces()
  else if (Array.isArray(part)) for (const item of part) yield* piecesOf(item)
  else if (typeof part === 'function') yield* piecesOf(part())
  // XML has no way at all to write most control characters, or half of a surrogate pair.
  else if (part !== undefined && part !== false)
    yield String(part)
      .replace(/(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd')
      .replace(/[<>&"']/g, (char) => `&#${char.charCodeAt(0)};`)
}

export const markup = (fixed: TemplateStringsArray, ...parts: Part[]): Markup => new Markup(fixed, parts)

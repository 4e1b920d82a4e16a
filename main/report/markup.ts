/** Builds XML and HTML in which every value that is put in stays text. A part that is a generator is made as it is written. */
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

type Part = string | number | Markup | Iterable<Part> | undefined | false

function* piecesOf(part: Part): Generator<string> {
  if (part instanceof Markup) yield* part.pieces()
  else if (typeof part === 'object') for (const item of part) yield* piecesOf(item)
  // XML has no way at all to write most control characters, or half of a surrogate pair.
  else if (part !== undefined && part !== false)
    yield String(part)
      .replace(/(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd')
      .replace(/[<>&"']/g, (char) => `&#${char.charCodeAt(0)};`)
}

export const markup = (fixed: TemplateStringsArray, ...parts: Part[]): Markup => new Markup(fixed, parts)

/** A part for each item, which is made only when it is written. */
export function* eachAs<Item>(items: Iterable<Item>, partOf: (item: Item) => Part): Generator<Part> {
  for (const item of items) yield partOf(item)
}

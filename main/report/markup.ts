/** Builds XML and HTML in which every value that is put in stays text. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = string | number | Markup | Part[] | undefined | false

function render(part: Part): string {
  if (part instanceof Markup) return part.text
  if (Array.isArray(part)) return part.map(render).join('')
  // XML has no way at all to write most control characters, or half of a surrogate pair.
  return String(part === undefined || part === false ? '' : part)
    .replace(/(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[<>&"']/g, (char) => `&#${char.charCodeAt(0)};`)
}

export function markup(fixed: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(fixed.reduce((text, piece, at) => text + render(parts[at - 1]) + piece))
}

import { oneLine } from '@shared/format'
import { type JsonText, member, stringAt } from '@shared/json/text'
import type { Masker } from '../secrets/mask'

const LONGEST_LINE = 2000

/** A log message of the server's as one line that is safe to print. */
export function logLine(params: JsonText | undefined, masker: Masker): string {
  const data = stringAt(params, 'data') ?? member(params, 'data') ?? ''
  return oneLine(masker.known(`[${stringAt(params, 'level')}] ${data}`), LONGEST_LINE)
}

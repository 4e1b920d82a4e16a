import { type Envelope, kindOf } from '@shared/envelope'
import { OPEN_ARRAY, OPEN_OBJECT, QUOTE, skipSpace } from '@shared/json/bytes'
import type { FrameLine } from './decode'
import { flawBit } from './row-table'

/** What is wrong with a frame that holds no message. */
export function strayFlaws({ bytes, isText, cut }: FrameLine): number {
  if (!isText) return flawBit('notUtf8')
  const start = skipSpace(bytes, 0)
  if (start === bytes.length) return flawBit('blank')
  // A log line may well begin "[INFO]" or "{level}", so look one token further.
  const next = bytes[skipSpace(bytes, start + 1)]
  const opensJson =
    (bytes[start] === OPEN_OBJECT && (next === QUOTE || next === undefined)) ||
    (bytes[start] === OPEN_ARRAY && next === OPEN_OBJECT)
  if (opensJson && cut !== undefined) return 0
  return flawBit(opensJson ? 'brokenJson' : 'notJson')
}

/** What is wrong with one message, taken alone. */
export function messageFlaws(envelope: Envelope, frame: FrameLine): number {
  if (frame.cut !== undefined) return 0
  const encoding = frame.isText ? 0 : flawBit('notUtf8')
  if (kindOf(envelope) === 'other') return encoding | flawBit('notRpc')
  return (
    encoding |
    (envelope.hasVersion ? 0 : flawBit('noVersion')) |
    (envelope.hasResult && envelope.error !== 'absent' ? flawBit('resultAndError') : 0)
  )
}

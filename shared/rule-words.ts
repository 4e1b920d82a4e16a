/** What a rule allows, in plain words. */
import { type Hole, type Range, readHole } from './diff/holes'
import { isHolePiece, piecesOf, templateOf } from './diff/template'
import { DAY_MS, MINUTE_MS } from './diff/times'
import { countOf } from './format'
import type { ListSettings, Rule } from './replay'

function describeRange({ least, most }: Range): string {
  if (least === undefined) return most === undefined ? 'of any size' : `up to ${most}`
  return most === undefined ? `of ${least} or more` : `from ${least} to ${most}`
}

function describeOffset({ offsetMs, offsetMonths }: Hole): string {
  const units = { day: DAY_MS, hour: 60 * MINUTE_MS, minute: MINUTE_MS }
  const [unit, ms] = Object.entries(units).find(([, size]) => offsetMs % size === 0) ?? ['minute', MINUTE_MS]
  const amount = offsetMonths ?? offsetMs / ms
  if (amount === 0) return ''
  return ` ${amount > 0 ? 'plus' : 'less'} ${countOf(Math.abs(amount), offsetMonths ? 'month' : unit)}`
}

export function describeHole(hole: Hole): string {
  const { type, range = {}, choices, written } = hole
  const [, least, most = least] = /:(\d+)(?:-(\d+))?/.exec(written) ?? []
  const length = least ? ` of ${least === most ? least : `${least} to ${most}`} characters` : ''
  switch (type) {
    case 'integer':
      return `a whole number ${describeRange(range)}`
    case 'number':
    case 'amount':
      return `a number ${describeRange(range)}`
    case 'hex':
      return `a hex id${length}`
    case 'id':
    case 'token':
      return `an id${length}`
    case 'uuid':
      return 'a UUID'
    case 'word':
      return 'any one word'
    case 'nonspace':
      return 'any text with no space'
    case 'either':
      return choices.map((choice) => JSON.stringify(choice)).join(' or ')
    case 'now':
      return `the time of the run${describeOffset(hole)}`
    case 'date':
      return `the date of the run${describeOffset(hole)}, as ${choices.join(' or ')}`
    case 'days':
      return `the number of days ${hole.anchor}`
    case 'time':
      return 'any time in the same format'
    case 'text':
      return 'any text on one line'
    case 'lines':
      return 'any text'
  }
}

export const describeMisfit = (hole: Hole): string => `its rule expects ${describeHole(hole)}`

/** One hole in its words, or several in angle brackets among the text that joins them. */
function describeHoles(pattern: string): string {
  const pieces = piecesOf(pattern)
  if (pieces.length === 1 && isHolePiece(pattern)) return describeHole(readHole(pattern))
  const parts = pieces.map((piece) =>
    isHolePiece(piece) ? `‹${describeHole(readHole(piece))}›` : piece.replace('{{', '{'),
  )
  return parts.join('')
}

function describeList(
  { by, newest, own, full, most, ids, times, anyOrder, anyShape }: ListSettings,
  subject: string,
): string {
  const noun = by ?? 'item'
  const where = newest ? ` at the ${newest === 'first' ? 'start' : 'end'}` : ''
  const limit = most === undefined ? '' : `, up to ${most}`
  const dropping = newest ? 'The oldest' : 'Recorded ones'
  return [
    `${subject} may gain ${noun}s${anyShape ? '' : ' like the recorded ones'}${where}${limit}${anyOrder ? ', in any order' : ''}.`,
    full === undefined ? 'The recorded ones must stay.' : `${dropping} may drop out once there are ${full}.`,
    ids || times ? `Its ${ids ? 'ids' : 'times'} are ${ids ?? times}, and may not turn round.` : '',
    own ? `This run's own ${own === 1 ? noun : countOf(own, noun)} must be there and right.` : '',
  ]
    .filter(Boolean)
    .join(' ')
}

/** `subject` names the value, and begins the sentence. */
export function explainRule(rule: Rule, subject: string): string {
  switch (rule.rule) {
    case 'template':
      return `${subject} may be ${describeHoles(templateOf(rule).core)}.`
    case 'keys':
      return `${subject} may have keys that are ${describeHoles(templateOf(rule).core)}.`
    case 'link': {
      const steps = [...new Set(rule.to?.map(({ step }) => step))]
      const users = `step${steps.length === 1 ? '' : 's'} ${steps.slice(0, 8).join(', ')}${steps.length > 8 ? '…' : ''}`
      const kind = describeHoles(templateOf(rule).core)
      return `${subject} is new on each run: ${kind}. The new one is used in ${rule.to ? users : 'later steps'}.`
    }
    case 'list':
      if (rule.filled === undefined) return describeList(rule, subject)
      return `${subject} may list items, with ${JSON.stringify(rule.filled)}. It had none when it was recorded, so they are not compared.`
    case 'padding':
      return `${subject} may have columns of any width.`
    case 'grows':
      return `${subject} may gain entries. The recorded ones must stay.`
    case 'unordered':
      return `${subject} may have its ${rule.by ?? 'item'}s in any order.`
    case 'optional':
      return `${subject} may be absent.`
    case 'type':
      return `${subject} may be anything of the same type.`
    case 'ignore':
      return `${subject} may be anything, or absent.`
    case 'regex':
      return `${subject} may differ where it matches /${rule.pattern}/.`
    case 'tolerance':
      return `${subject} may differ by ${rule.within}.`
    case 'unrelated':
      return `${subject} is sent as it was recorded.`
    case 'budget':
      return `${subject} must come within ${rule.ms} ms.`
  }
}

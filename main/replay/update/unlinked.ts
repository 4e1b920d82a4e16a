/**
 * A value that has changed for good, and that later requests send, is accepted in the answer and in those requests
 * together. If only one of them took it, the next replay would send a value that no answer gives.
 */
import { valueAt } from '@shared/diff/path'
import { UserError } from '@shared/errors'
import type { JsonText } from '@shared/json/text'
import type { Mapping, Report } from '@shared/replay'
import type { Step } from '../../session/step'
import { Links } from '../links'
import type { Run } from '../run'
import { cut, textOf } from '../words'

/** The answer that gave the value is written with the new one. */
function isRewritten({ comparer }: Run, { step, from }: Mapping): boolean {
  const comparison = comparer.comparisons.get(step)
  if (!comparison || comparison.differences.length === 0) return false
  const { document, marked } = comparison.before
  return marked.every(({ address, spans }) => {
    const excused = spans.map((span) => cut(textOf(valueAt(document, address)) ?? '', span))
    return !excused.some((text) => text === from || (text.length > 2 && from.includes(text)))
  })
}

export function requireSettled(run: Run, { values, mappings }: Report): void {
  const [unsent] = run.unsent
  if (unsent) throw new UserError(`This run cannot be accepted, because of step ${unsent.step}. ${unsent.reason}`)
  const trusted = mappings.filter(({ isTrusted }) => isTrusted)
  const isInRulesFile = ({ usedAt }: Mapping): boolean =>
    usedAt.some(({ step }) => run.notes.steps[step]?.arguments !== undefined)
  const isRealChange = (mapping: Mapping): boolean => isRewritten(run, mapping) && !isInRulesFile(mapping)
  if (trusted.length > 0 && !(run.notes.learned && !run.comparer.carrier.hasGuessed && trusted.every(isRealChange)))
    throw new UserError('This run took a value on trust, so it cannot be accepted. Run Learn (--learn) first.')
  if (values.trusted > trusted.length)
    throw new UserError('This run took a redacted value on trust, so it cannot be accepted.')
}

/** Gives a step's params with the new values that no link carries. */
export function acceptedParams({ recording }: Run, { mappings }: Report): (step: Step) => JsonText | undefined {
  const links = new Links(recording.steps)
  for (const { isTrusted, step, path, from, to, usedAt } of mappings) {
    const source = { step: recording.steps[step - 1]!, address: [path], text: from, value: from, start: 0, end: 0 }
    if (isTrusted) links.add({ why: 'rule', source, to }, usedAt)
  }
  return (step) => links.carry(step, step.params)
}

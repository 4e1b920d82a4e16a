/** A client checks a result against its tool's outputSchema, which a mark or a blank value may break. */
import { valueAt } from '@shared/diff/path'
import { sampleOf } from '@shared/form/sample'
import { type JsonText, member } from '@shared/json/text'
import { asString, parseJson } from '@shared/json/value'
import { markedType } from '@shared/secrets'
import { validate } from '../schema/validate'
import { type Sent, withValues } from './marks'

/** `sent`, with a sample from the schema for each mark of the result that would break it. */
export function withSamples(result: JsonText, outputSchema: JsonText, sent: Sent): Sent {
  const content = member(result, 'structuredContent')
  const problems = content === undefined ? [] : validate(outputSchema, withValues(content, sent)).problems
  if (content === undefined || problems.length === 0) return sent
  const recorded = parseJson(content)
  const sample = sampleOf(parseJson(outputSchema))
  const fitting = new Map(sent)
  for (const { pointer } of problems) {
    const address = pointer
      .split('/')
      .slice(1)
      .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
    const mark = asString(valueAt(recorded, address)) ?? ''
    const inFirstItem = address.map((key) => key.replace(/^\d+$/, '0'))
    const value = valueAt(sample, address) ?? valueAt(sample, inFirstItem)
    if (markedType(mark) && value !== undefined) fitting.set(mark.replace(/:\w+$/, ''), value)
  }
  return fitting
}

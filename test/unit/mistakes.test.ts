import { expect, test } from 'vitest'
import { z } from 'zod'
import { mistakesIn, mistakesInForm } from '@main/util/mistakes'

const rule = z.discriminatedUnion('rule', [
  z.object({ rule: z.literal('budget'), ms: z.number().positive() }),
  z.object({ rule: z.literal('ignore'), path: z.string().min(1) }),
])
const change = z.union([z.object({ name: z.string() }), z.object({ addRules: z.array(rule) })])
const settings = z.strictObject({ timeoutSeconds: z.number().max(86_400), code: z.int('A code is whole.').optional() })

test.for([
  [
    change,
    { addRules: [{ rule: 'budget', ms: 0 }] },
    '"addRules[0].ms" must be above 0.',
    'The milliseconds must be above 0.',
  ],
  [rule, { rule: 'other' }, '"rule" must be one of "budget", "ignore".'],
  [rule, { rule: 'ignore', path: '' }, '"path" must not be empty.'],
  [
    settings,
    { timeoutSeconds: 1e6 },
    '"timeoutSeconds" must be at most 86,400.',
    'The timeout in seconds must be at most 86,400.',
  ],
  [settings, { timeout: 1 }, '"timeoutSeconds" is missing.\nIt has no setting named "timeout".'],
  [settings, { timeoutSeconds: '1', code: 0.5 }, '"timeoutSeconds" must be a number.\n"code": A code is whole.'],
])('a mistake is said in a sentence (%#)', ([schema, value, inFile, inForm]) => {
  const { error } = schema.safeParse(value)
  expect(mistakesIn(error)).toBe(inFile)
  if (inForm) expect(mistakesInForm(error)).toBe(inForm)
})

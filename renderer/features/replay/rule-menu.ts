import { narrowestTemplate } from '@shared/diff/narrowest'
import { literal, templateOf } from '@shared/diff/template'
import { UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import { stringAt } from '@shared/json/text'
import { CONNECTION_STEP, type ReportedDifference, type Rule, type RuleScope, type StepResult } from '@shared/replay'
import { askingItem } from '../../ui/dialog'
import type { MenuItem } from '../../ui/menu'
import { changeRules } from './store'

/** A time in an answer counts as the current time if it is from no longer ago than this. */
const RECENT_MS = 3_600_000
const TEMPLATE_HINT =
  'Put a hole in place of what varies: {number 1..9}, {integer}, {uuid}, {hex}, {id}, {word}, {now}, {time} or {text}. The rest is still compared.'
const LABELS: Partial<Record<string, string>> = {
  '{now}': 'Expect the current time',
  '{time}': 'Allow any time',
  '{uuid}': 'Allow any UUID',
}

function amountOf(text: string): number {
  if (!(Number(text) >= 0)) throw new UserError(`"${text}" is not a number.`)
  return Number(text)
}

function scopeOf({ method, name, step }: StepResult): RuleScope {
  if (method === 'tools/call') return { tool: name }
  return name === undefined ? { method } : { step }
}

function describeScope({ tool, method, step }: RuleScope): string {
  if (tool) return `For every call of ${tool}`
  return method ? `For every ${method}` : `For step ${step}`
}

export function budgetItem(session: string, result: StepResult): MenuItem {
  const run = (ms: string): Promise<void> =>
    changeRules(session, { addRules: [{ rule: 'budget', ms: amountOf(ms), ...scopeOf(result) }] })
  const initial = String(Math.max(100, Math.ceil((result.tookMs ?? 0) / 50) * 100))
  const hint = 'A slower answer counts as a change.'
  return askingItem('Set a time budget…', {
    title: 'Time budget',
    label: 'Milliseconds',
    hint,
    initial,
    action: 'Add rule',
    run,
  })
}

/** The rules that could excuse a difference. */
export function ruleMenu(session: string, result: StepResult, difference: ReportedDifference): MenuItem[] {
  const { kind, path, before, after } = difference
  if (kind === 'slow') return [budgetItem(session, result)]
  const scope = scopeOf(result)
  const add = (rule: Rule): Promise<void> => changeRules(session, { addRules: [{ ...rule, ...scope }] })
  const item = (label: string, rule: Rule, hint?: string): MenuItem => ({ label, hint, run: () => add(rule) })
  const isOneOfMany = scope.step === undefined && result.step !== CONNECTION_STEP
  const isChange = kind === 'changed'
  const isNumber = [before, after].every((side) => /^[-\d]/.test(side ?? ''))
  const isItem = path.endsWith(']')
  const parent = path.replace(/\[\d+\]$/, '')
  const everyItem = path.replace(/(?<!\.content)\[\d+\]/g, '[*]')
  const list = kind === 'reordered' ? path : /^(.*)(?<!\.content)\[\d+\]/.exec(path)?.[1]
  const textOf = (side = ''): string => stringAt(side) ?? side
  const narrowest = isChange
    ? narrowestTemplate(textOf(before), textOf(after), [Date.now() - RECENT_MS, Date.now()])
    : undefined
  const range = /^\{number (\S+)\}$/.exec(narrowest ?? '')?.[1]
  const addTemplate = (template: string): Promise<void> => {
    templateOf({ rule: 'template', template })
    return add({ rule: 'template', path, template })
  }
  const templateItem = (label: string, initial: string): MenuItem =>
    askingItem(label, {
      title: `Template for ${path}`,
      label: 'Template',
      hint: TEMPLATE_HINT,
      initial,
      action: 'Add rule',
      run: addTemplate,
    })
  const hasRanges = narrowest?.includes('{number ')
  // The narrow rules come first, since each wider one lets more real changes pass.
  return [
    describeScope(scope),
    range !== undefined &&
      askingItem('Allow a range…', {
        title: `Range for ${path}`,
        label: 'From..to',
        hint: `It was ${before}, and is ${after}. Both ends are allowed, and either may be left out, as in 1..`,
        initial: range,
        action: 'Add rule',
        run: (typed) => addTemplate(`{number ${typed.replace(/\s*(?:\.\.|to)\s*/, '..')}}`),
      }),
    narrowest !== undefined &&
      range === undefined &&
      hasRanges &&
      templateItem('Allow its numbers a range…', narrowest),
    narrowest !== undefined &&
      !hasRanges &&
      item(
        LABELS[narrowest] ?? 'Let only its times and UUIDs vary',
        { rule: 'template', path, template: narrowest },
        oneLine(narrowest, 40),
      ),
    isNumber &&
      askingItem('Allow a numeric tolerance…', {
        title: `Tolerance for ${path}`,
        label: 'May differ by',
        hint: `${before} → ${after}`,
        action: 'Add rule',
        run: (within) => add({ rule: 'tolerance', path, within: amountOf(within) }),
      }),
    isChange && templateItem('Let a part of it vary…', literal(textOf(before))),
    isChange && item('Carry the new value into later calls', { rule: 'link', path }),
    list !== undefined && item('Allow any order', { rule: 'unordered', path: list }, list),
    kind === 'added' && parent !== path && item('Allow more items', { rule: 'grows', path: parent }),
    !isChange && kind !== 'reordered' && !isItem && item('Allow it to be absent', { rule: 'optional', path }),
    'Wider, so a real change may pass',
    isChange &&
      askingItem('Ignore what matches a regex…', {
        title: `Regex for ${path}`,
        label: 'Regular expression',
        hint: `What it matches is left out on both sides: ${before} → ${after}`,
        initial: String.raw`\d+`,
        action: 'Add rule',
        run: (pattern) => add({ rule: 'regex', path, pattern }),
      }),
    isChange && item('Compare only its type', { rule: 'type', path }),
    isOneOfMany && {
      label: `Ignore it in step ${result.step} alone`,
      run: () => changeRules(session, { addRules: [{ rule: 'ignore', path, step: result.step }] }),
    },
    item('Ignore this path', { rule: 'ignore', path }),
    everyItem !== path && item('Ignore it in every item', { rule: 'ignore', path: everyItem }, everyItem),
  ]
}

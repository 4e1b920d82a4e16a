import { literal, templateOf } from '@shared/diff/template'
import { UserError } from '@shared/errors'
import { CONNECTION_STEP, type ReportedDifference, type Rule, type RuleScope, type StepResult } from '@shared/replay'
import { askingItem } from '../../ui/dialog'
import type { MenuItem } from '../../ui/menu'
import { changeRules } from './store'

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
  return [
    describeScope(scope),
    item('Ignore this path', { rule: 'ignore', path }),
    everyItem !== path && item('Ignore it in every item', { rule: 'ignore', path: everyItem }, everyItem),
    !isChange && kind !== 'reordered' && !isItem && item('Allow it to be absent', { rule: 'optional', path }),
    kind === 'added' && parent !== path && item('Allow more items', { rule: 'grows', path: parent }),
    isChange && item('Compare only its type', { rule: 'type', path }),
    isChange &&
      askingItem('Let a part of it vary…', {
        title: `Template for ${path}`,
        label: 'Template',
        hint: 'Put a hole in place of what varies: {integer}, {number}, {uuid}, {hex}, {id}, {word}, {now}, {time} or {text}. The rest is still compared.',
        initial: literal(before?.startsWith('"') ? String(JSON.parse(before)) : (before ?? '')),
        action: 'Add rule',
        run: (template) => {
          templateOf({ rule: 'template', template })
          return add({ rule: 'template', path, template })
        },
      }),
    isChange &&
      askingItem('Ignore what matches a regex…', {
        title: `Regex for ${path}`,
        label: 'Regular expression',
        hint: `What it matches is left out on both sides: ${before} → ${after}`,
        initial: String.raw`\d+`,
        action: 'Add rule',
        run: (pattern) => add({ rule: 'regex', path, pattern }),
      }),
    isNumber &&
      askingItem('Allow a numeric tolerance…', {
        title: `Tolerance for ${path}`,
        label: 'May differ by',
        hint: `${before} → ${after}`,
        action: 'Add rule',
        run: (within) => add({ rule: 'tolerance', path, within: amountOf(within) }),
      }),
    list !== undefined && item('Allow any order', { rule: 'unordered', path: list }, list),
    isChange && item('Carry the new value into later calls', { rule: 'link', path }),
    isOneOfMany && `For step ${result.step} alone`,
    isOneOfMany && {
      label: 'Ignore this path here',
      run: () => changeRules(session, { addRules: [{ rule: 'ignore', path, step: result.step }] }),
    },
  ]
}

/** An answer whose values can be clicked, to expect them or to save them. */
import { type MouseEvent, type ReactNode, useState } from 'react'
import { type Address, printPath } from '@shared/diff/path'
import type { StepViews } from '@shared/ipc/scenarios'
import { type JsonText, objectText } from '@shared/json/text'
import { asArray, isJsonNumber, type Json, kindOfJson, parseJson, printJson } from '@shared/json/value'
import { asLiteral, literal } from '@shared/scenario'
import { askingItem } from '../../ui/dialog'
import { JsonTree } from '../../ui/json-tree'
import { showMenuAt } from '../../ui/menu'
import { Tabs } from '../../ui/tabs'

const VIEWS = ['json', 'text', 'error', 'result'] as const

interface ValuesProps {
  views: StepViews
  onExpect(expectation: JsonText): unknown
  onSave(name: string, path: string): unknown
}

export function Values({ views, onExpect, onSave }: ValuesProps): ReactNode {
  const offered = VIEWS.filter((name) => views[name] !== undefined)
  const [wanted, setView] = useState(offered[0])
  const view = offered.find((name) => name === wanted) ?? offered[0]
  if (!view) return null

  const pick = (event: MouseEvent, inner: Address, text: JsonText): void => {
    const path = literal(printPath([view, ...inner]))
    const value = parseJson(text)
    const kind = kindOfJson(value)
    const expect = (matcher: string, operand: Json) => (): unknown =>
      onExpect(objectText({ path: printJson(path), [matcher]: printJson(asLiteral(operand)) }))
    const name = inner.findLast((key) => typeof key === 'string') ?? view
    showMenuAt(event, [
      path,
      { label: 'Expect this value', run: expect('equals', value) },
      typeof value === 'string' &&
        askingItem('Expect a part of it…', {
          title: `Expect in ${path}`,
          label: 'It includes',
          initial: value.slice(0, 200),
          action: 'Expect',
          run: (part) => expect('includes', part)(),
        }),
      kind === 'array' && {
        label: `Expect the length ${asArray(value).length}`,
        run: expect('length', { number: String(asArray(value).length) }),
      },
      isJsonNumber(value) && { label: 'Expect at least this', run: expect('min', value) },
      { label: `Expect any ${kind}`, run: expect('type', kind) },
      askingItem('Save for a later step…', {
        title: `Save ${path}`,
        label: 'Variable',
        hint: 'A later step uses it as ${name}.',
        initial: name.replace(/[{}:]/g, ''),
        action: 'Save',
        run: (variable) => onSave(variable, path),
      }),
    ])
  }
  return (
    <div className="stack" role="group" aria-label="Answer">
      <div className="row wrap">
        <Tabs label="View of the answer" tabs={offered} value={view} onChange={setView} />
        <small className="muted">Click a value to expect it, or to save it.</small>
      </div>
      <JsonTree text={views[view] ?? 'null'} onPick={pick} />
    </div>
  )
}

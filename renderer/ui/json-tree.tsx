import { ChevronDown, ChevronRight } from 'lucide-react'
import { type MouseEvent, type ReactNode, useMemo, useState } from 'react'
import type { Address } from '@shared/diff/path'
import { countOf, oneLine } from '@shared/format'
import { compactJson, prettyJson } from '@shared/json/format'
import { elements, type JsonText, members, stringAt } from '@shared/json/text'
import { Button } from './button'
import { showMenuAt } from './menu'
import { copy } from './toast'

const SHOWN_AT_FIRST = 100
/** About how many rows open by themselves. */
const OPEN_ROWS = 120

/** Makes each value a button. A list or an object is picked by a right click. */
type OnPick = (event: MouseEvent, address: Address, text: JsonText) => void

interface NodeProps {
  text: JsonText
  budget: number
  address: Address
  onPick: OnPick | undefined
}

/** The class that gives a value the colour of its type. */
function colorOf(text: JsonText): string {
  if (text[0] === '"') return 'ok'
  return /^[-\d]/.test(text) ? 'warn' : 'violet'
}

const hasChildren = (text: JsonText): boolean => /^[{[]\s*[^\s\]}]/.test(text)

/** Every value is shown as it was written: the tree is cut from the text, and nothing is parsed. */
export function JsonTree({ text, onPick }: { text: JsonText; onPick?: OnPick }): ReactNode {
  const trimmed = text.trim()
  const Root = hasChildren(trimmed) ? Children : Node
  return (
    <div className="json-tree mono">
      {onPick && Root === Children && trimmed[0] === '[' && (
        <WholeList onClick={(event) => onPick(event, [], trimmed)} />
      )}
      <Root text={trimmed} budget={OPEN_ROWS} address={[]} onPick={onPick} />
    </div>
  )
}

/** A click on a list's own row folds it, so the list is picked here. */
function WholeList({ onClick }: { onClick: (event: MouseEvent) => void }): ReactNode {
  return (
    <button type="button" className="pick whole muted" onClick={onClick}>
      the whole list
    </button>
  )
}

function Children({ text, budget, address, onPick }: NodeProps): ReactNode {
  const children = useMemo(
    () => (text[0] === '{' ? members(text) : elements(text).map((item, at) => [at, item] as const)),
    [text],
  )
  const [shown, setShown] = useState(SHOWN_AT_FIRST)
  const nested = children.filter(([, item]) => item[0] === '{' || item[0] === '[').length
  const share = (budget - children.length) / nested
  return (
    <>
      {children.slice(0, shown).map(([name, item], at) => (
        <Node key={at} address={[...address, name]} onPick={onPick} text={item} budget={share} />
      ))}
      {children.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown + 5 * SHOWN_AT_FIRST)}>
          Show more: {countOf(children.length - shown, 'item')} left
        </Button>
      )}
    </>
  )
}

function Node({ text, budget, address, onPick }: NodeProps): ReactNode {
  const name = address.at(-1)
  const [isOpen, setOpen] = useState(budget >= 5)
  const key = name !== undefined && <span className={typeof name === 'number' ? 'muted' : 'accent'}>{name}: </span>
  const menu = (event: MouseEvent): void =>
    onPick
      ? onPick(event, address, text)
      : showMenuAt(event, [{ label: 'Copy value', run: () => copy(stringAt(text) ?? prettyJson(text)) }])
  if (!hasChildren(text)) {
    return (
      <div className="leaf" onContextMenu={menu}>
        {key}
        {onPick ? (
          <button type="button" className={`pick wrapped ${colorOf(text)}`} onClick={menu}>
            {text}
          </button>
        ) : (
          <span className={colorOf(text)}>{text}</span>
        )}
      </div>
    )
  }
  return (
    <div>
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} onContextMenu={menu}>
        {isOpen ? <ChevronDown /> : <ChevronRight />}
        {key}
        {!isOpen && <span className="muted ellipsis">{oneLine(compactJson(text.slice(0, 600)), 160)}</span>}
      </button>
      {onPick && isOpen && text[0] === '[' && <WholeList onClick={menu} />}
      {isOpen && (
        <div className="nested">
          <Children text={text} budget={budget} address={address} onPick={onPick} />
        </div>
      )}
    </div>
  )
}

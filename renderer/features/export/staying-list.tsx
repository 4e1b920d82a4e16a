import type { ReactNode } from 'react'
import { describeStaying } from '@shared/export'
import { countOf } from '@shared/format'
import type { StayingPlace } from '@shared/sessions'
import { Button } from '../../ui/button'

interface Props {
  places: StayingPlace[]
  /** How many places are not listed. */
  more: number
  onRedact(choices: string[]): void
}

const IN_STRUCTURE = '$.result.structuredContent'
const IN_TEXT = '$.result.content[*].text'

/** A result's text often repeats its `structuredContent`. Such a pair of places is one row. */
function rowsOf(places: StayingPlace[]): StayingPlace[][] {
  const keyOf = (one: StayingPlace): string => `${one.place.replace(IN_TEXT, IN_STRUCTURE)} ${describeStaying(one)}`
  return [...Map.groupBy(places, keyOf).values()]
}

function StayingRow({ places, onRedact }: Omit<Props, 'more'>): ReactNode {
  const shown = places.find(({ place }) => place.startsWith(IN_STRUCTURE)) ?? places[0]!
  return (
    <li className="row">
      <span className="spacer staying">
        <code>{shown.place === '*' ? 'Any other place' : shown.place}</code>
        <small className="muted">
          {describeStaying(shown)}
          {places.length > 1 && ', and again in the text'}
        </small>
      </span>
      <Button aria-label={`Redact ${shown.place}`} onClick={() => onRedact(places.map(({ redact }) => redact))}>
        Redact
      </Button>
    </li>
  )
}

/** The values that an export leaves in, though they may be secrets. */
export function StayingList({ places, more, onRedact }: Props): ReactNode {
  if (places.length === 0) return null
  return (
    <section className="quoted stack" aria-label="What stays">
      <strong>These values stay, and may be secrets</strong>
      <ul className="stack gap-6">
        {rowsOf(places).map((row) => (
          <StayingRow key={row[0]!.redact} places={row} onRedact={onRedact} />
        ))}
      </ul>
      {more > 0 && <small className="muted">and {countOf(more, 'more place')}</small>}
    </section>
  )
}

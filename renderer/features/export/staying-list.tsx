import type { ReactNode } from 'react'
import { describeStaying } from '@shared/export'
import { countOf } from '@shared/format'
import type { StayingPlace } from '@shared/sessions'
import { Button } from '../../ui/button'

interface Props {
  places: StayingPlace[]
  /** How many places are not listed. */
  more: number
  onRedact(redact: string): void
}

/** The values that an export leaves in, though they may be secrets. */
export function StayingList({ places, more, onRedact }: Props): ReactNode {
  if (places.length === 0) return null
  return (
    <section className="quoted stack" aria-label="What stays">
      <strong>These values stay, and may be secrets</strong>
      <ul className="stack gap-6">
        {places.map((place) => (
          <li key={place.redact} className="row">
            <span className="spacer staying">
              <code>{place.place === '*' ? 'Any other place' : place.place}</code>
              <small className="muted">{describeStaying(place)}</small>
            </span>
            <Button aria-label={`Redact ${place.place}`} onClick={() => onRedact(place.redact)}>
              Redact
            </Button>
          </li>
        ))}
      </ul>
      {more > 0 && <small className="muted">and {countOf(more, 'more place')}</small>}
    </section>
  )
}

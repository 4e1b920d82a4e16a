import type { JsonText } from '@shared/json/text'

/** Of ids that are not counted up, about this many of the latest are remembered. */
const REMEMBERED = 10_000

/** The ids that have been answered, to tell a second answer from an answer to nothing. */
export class AnsweredIds {
  /** Most clients count their requests, so the ids from `first` up to `end` need no memory of their own. */
  private first = 0
  private end = 0
  private recent = new Set<JsonText>()
  private older = new Set<JsonText>()

  has(id: JsonText): boolean {
    const number = countIn(id)
    return (number >= this.first && number < this.end) || this.recent.has(id) || this.older.has(id)
  }

  add(id: JsonText): void {
    const number = countIn(id)
    if (this.first === this.end && number >= 0) {
      this.first = number
      this.end = number
    }
    if (number !== this.end) return this.remember(id)
    this.end++
    while (this.recent.delete(String(this.end))) this.end++
  }

  private remember(id: JsonText): void {
    if (this.recent.size >= REMEMBERED) {
      this.older = this.recent
      this.recent = new Set()
      // The count has stopped at an id that was never answered, so it starts again.
      this.first = this.end
    }
    this.recent.add(id)
  }
}

const countIn = (id: JsonText): number => (/^(?:0|[1-9]\d{0,14})$/.test(id) ? Number(id) : NaN)

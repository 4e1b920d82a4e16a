import { countOf } from '@shared/format'

const MOST_LISTED = 50

/** What may be a slip in a scenario, though nothing failed for it. A test may mean to send a wrong name or type. */
export class Remarks {
  private readonly keys = new Set<string>()
  private readonly listed: string[] = []

  get lines(): string[] {
    const more = this.keys.size - this.listed.length
    return more > 0 ? [...this.listed, `And ${countOf(more, 'more remark')}.`] : this.listed
  }

  /** A remark is made once for each `about` on a line. By default, that is its text too. */
  add(line: number, about: string, words = (): string => about): void {
    const key = `${line} ${about}`
    if (!this.keys.has(key) && this.listed.length < MOST_LISTED) this.listed.push(`Line ${line}: ${words()}`)
    this.keys.add(key)
  }
}

import { oneLine } from '@shared/format'
import type { Evidence } from '@shared/verdict'

const MOST_KEPT = 1000
const MOST_SHOWN = 20

interface Gap {
  message: string
  isFault: boolean
  isMuted: boolean
}

/** What could not be checked, by a key under which later evidence can take it back. Muting its check makes a remark of it. */
export class Gaps {
  constructor(
    private readonly muted: string[],
    private readonly byKey = new Map<string, Gap>(),
  ) {}

  add(key: string, message: string, check = '', isFault = false): void {
    const isMuted = this.muted.includes(check)
    const hasRoom = this.byKey.size < MOST_KEPT || this.byKey.has(key)
    this.byKey.set(hasRoom ? key : `others ${isMuted}`, { message: oneLine(message, 2000), isFault, isMuted })
  }

  /** Adds a gap that the server has caused by failing. */
  addFault(key: string, message: string, check?: string): void {
    this.add(key, message, check, true)
  }

  /** Makes a remark of a gap, if there is one under this key. */
  excuse(key: string, why: string): void {
    const gap = this.byKey.get(key)
    if (gap && !gap.isMuted) this.byKey.set(key, { ...gap, message: `${gap.message} (${why})`, isMuted: true })
  }

  delete(key: string): void {
    this.byKey.delete(key)
  }

  get hasFault(): boolean {
    return [...this.byKey.values()].some(({ isFault, isMuted }) => isFault && !isMuted)
  }

  copy(): Gaps {
    return new Gaps(this.muted, new Map(this.byKey))
  }

  /** A fault is both a failure and a reason why something was not examined, and comes first as the likely cause. */
  evidence(): Omit<Evidence, 'examined'> {
    const all = [...this.byKey.values()].sort((a, b) => Number(b.isFault) - Number(a.isFault))
    const messages = (test: (gap: Gap) => boolean): string[] => {
      const found = all.filter(test).map(({ message }) => message)
      const more = found.splice(MOST_SHOWN).length
      return more > 0 ? [...found, `And ${more} more.`] : found
    }
    return {
      failures: messages(({ isFault, isMuted }) => isFault && !isMuted),
      unexamined: messages(({ isMuted }) => !isMuted),
      remarks: messages(({ isMuted }) => isMuted),
    }
  }
}

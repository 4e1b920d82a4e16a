/** Things that wait for an answer from elsewhere, such as the user or another process, oldest first. */
export class Pending<Key, Item, Answer> {
  private readonly waiting = new Map<Key, { item: Item; settle(answer: Answer): void }>()

  constructor(private readonly onChange?: (key: Key, added: Item | undefined) => void) {}

  get size(): number {
    return this.waiting.size
  }

  get entries(): Array<[Key, Item]> {
    return Array.from(this.waiting, ([key, { item }]) => [key, item])
  }

  /** Resolves with the answer that is given for this key, or with what `onAbort` returns if the signal comes first. */
  wait(key: Key, item: Item, signal: AbortSignal | undefined, onAbort: () => Answer): Promise<Answer> {
    return new Promise((resolve) => {
      const giveUp = (): void => settle(onAbort())
      const settle = (answer: Answer): void => {
        signal?.removeEventListener('abort', giveUp)
        this.waiting.delete(key)
        this.onChange?.(key, undefined)
        resolve(answer)
      }
      signal?.addEventListener('abort', giveUp)
      this.waiting.set(key, { item, settle })
      this.onChange?.(key, item)
    })
  }

  answer(key: Key, answer: Answer): void {
    this.waiting.get(key)?.settle(answer)
  }

  answerAll(answer: Answer): void {
    for (const { settle } of this.waiting.values()) settle(answer)
  }
}

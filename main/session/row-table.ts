import type { Sender } from '@shared/frame'
import { type Flaw, FLAWS, ROW_KINDS, ROW_STATES, type RowKind, type RowState } from '@shared/traffic'
import type { Place } from './reader'

const SENDERS = [undefined, 'client', 'server', 'stderr'] as const
const FLAW_NAMES = Object.keys(FLAWS) as Flaw[]

export const flawBit = (flaw: Flaw): number => 1 << FLAW_NAMES.indexOf(flaw)
export const flawsIn = (bits: number): Flaw[] => FLAW_NAMES.filter((flaw) => bits & flawBit(flaw))
export const MALFORMED_BITS = FLAW_NAMES.reduce(
  (bits, flaw) => (FLAWS[flaw].malformed ? bits | flawBit(flaw) : bits),
  0,
)

/** A message's line, and its position there when the line holds a batch. */
export interface MessagePlace extends Place {
  item: number
}

/** All that the index knows of a row. Its payloads stay in the file. */
export interface RowRecord {
  place: MessagePlace
  /** The answer, or the event that says why there is none. */
  ending: MessagePlace | undefined
  lineNumber: number
  t: number
  tookMs: number | undefined
  size: number | undefined
  from: Sender | undefined
  kind: RowKind
  state: RowState
  isError: boolean
  isEdited: boolean
  isAside: boolean
  flawBits: number
  method: string
  tool: string | undefined
  /** The first check that it failed. */
  rule: string | undefined
}

/** How the parts of an index reach its rows. `blank` gives one for the line that is being read. */
export interface RowMaker {
  blank(kind: RowKind, method: string): RowRecord
  get(index: number): RowRecord
  add(row: RowRecord): number
  change(index: number, changes: (row: RowRecord) => Partial<RowRecord>): void
}

export const elapsed = (from: number, to: number): number => Math.max(0, Math.round((to - from) * 100) / 100)

/** Strings that recur, held once each. Number 0 stands for none. */
class Names {
  readonly list: string[] = ['']
  private readonly numbers = new Map<string, number>()

  numberOf(name: string | undefined): number {
    if (name === undefined) return 0
    let number = this.numbers.get(name)
    if (number === undefined) this.numbers.set(name, (number = this.list.push(name) - 1))
    return number
  }
}

interface Chunk {
  wide: Float64Array
  narrow: Int32Array
}

const ROWS_PER_CHUNK = 4096
const WIDE = 4
const NARROW = 9

/** Rows packed into typed arrays, 68 bytes each, in chunks so that growing never copies. */
export class RowTable {
  length = 0
  private readonly chunks: Chunk[] = []
  private readonly methodNames = new Names()
  private readonly toolNames = new Names()
  private readonly ruleNames = new Names()
  private readonly allNames = [this.methodNames, this.toolNames, this.ruleNames]

  methods(most: number): string[] {
    return this.methodNames.list.slice(1, most + 1)
  }

  tools(most: number): string[] {
    return this.toolNames.list.slice(1, most + 1)
  }

  get saved(): { length: number; chunks: Chunk[]; names: string[][] } {
    return { length: this.length, chunks: this.chunks, names: this.allNames.map(({ list }) => list.slice(1)) }
  }

  restore({ length, chunks, names }: RowTable['saved']): void {
    Object.assign(this, { length, chunks })
    this.allNames.forEach((own, at) => names[at]?.forEach((name) => own.numberOf(name)))
  }

  add(row: RowRecord): number {
    if (this.length % ROWS_PER_CHUNK === 0) {
      this.chunks.push({
        wide: new Float64Array(ROWS_PER_CHUNK * WIDE),
        narrow: new Int32Array(ROWS_PER_CHUNK * NARROW),
      })
    }
    this.set(this.length, row)
    return this.length++
  }

  set(index: number, row: RowRecord): void {
    const { wide, narrow } = this.chunks[Math.floor(index / ROWS_PER_CHUNK)]!
    const w = (index % ROWS_PER_CHUNK) * WIDE
    const n = (index % ROWS_PER_CHUNK) * NARROW
    wide[w] = row.t
    wide[w + 1] = row.tookMs ?? NaN
    wide[w + 2] = row.place.offset
    wide[w + 3] = row.ending?.offset ?? -1
    narrow[n] = row.place.length
    narrow[n + 1] = row.place.item
    narrow[n + 2] = row.ending?.length ?? 0
    narrow[n + 3] = row.ending?.item ?? 0
    narrow[n + 4] = row.lineNumber
    narrow[n + 5] = row.size ?? -1
    narrow[n + 6] = this.methodNames.numberOf(row.method)
    narrow[n + 7] = this.toolNames.numberOf(row.tool)
    narrow[n + 8] =
      SENDERS.indexOf(row.from) |
      (ROW_KINDS.indexOf(row.kind) << 2) |
      (ROW_STATES.indexOf(row.state) << 6) |
      (Number(row.isError) << 10) |
      (Number(row.isEdited) << 11) |
      (row.flawBits << 12) |
      (Number(row.isAside) << 23) |
      (this.ruleNames.numberOf(row.rule) << 24)
  }

  get(index: number): RowRecord {
    const { wide, narrow } = this.chunks[Math.floor(index / ROWS_PER_CHUNK)]!
    const w = (index % ROWS_PER_CHUNK) * WIDE
    const n = (index % ROWS_PER_CHUNK) * NARROW
    const bits = narrow[n + 8]!
    return {
      place: { offset: wide[w + 2]!, length: narrow[n]!, item: narrow[n + 1]! },
      ending: wide[w + 3] === -1 ? undefined : { offset: wide[w + 3]!, length: narrow[n + 2]!, item: narrow[n + 3]! },
      lineNumber: narrow[n + 4]!,
      t: wide[w]!,
      tookMs: Number.isNaN(wide[w + 1]) ? undefined : wide[w + 1],
      size: narrow[n + 5] === -1 ? undefined : narrow[n + 5],
      from: SENDERS[bits & 3],
      kind: ROW_KINDS[(bits >> 2) & 15]!,
      state: ROW_STATES[(bits >> 6) & 15]!,
      isError: (bits & (1 << 10)) !== 0,
      isEdited: (bits & (1 << 11)) !== 0,
      flawBits: (bits >> 12) & 0x7ff,
      isAside: (bits & (1 << 23)) !== 0,
      rule: this.ruleNames.list[bits >> 24] || undefined,
      method: this.methodNames.list[narrow[n + 6]!]!,
      tool: narrow[n + 7] === 0 ? undefined : this.toolNames.list[narrow[n + 7]!],
    }
  }

  isError(index: number): boolean {
    const { narrow } = this.chunks[Math.floor(index / ROWS_PER_CHUNK)]!
    return (narrow[(index % ROWS_PER_CHUNK) * NARROW + 8]! & (1 << 10)) !== 0
  }

  setState(index: number, state: RowState, isError: boolean): void {
    const { narrow } = this.chunks[Math.floor(index / ROWS_PER_CHUNK)]!
    const at = (index % ROWS_PER_CHUNK) * NARROW + 8
    narrow[at] = (narrow[at]! & ~(31 << 6)) | (ROW_STATES.indexOf(state) << 6) | (Number(isError) << 10)
  }

  methodOf(index: number): string {
    const { narrow } = this.chunks[Math.floor(index / ROWS_PER_CHUNK)]!
    return this.methodNames.list[narrow[(index % ROWS_PER_CHUNK) * NARROW + 6]!]!
  }

  timeOf(index: number): number {
    return this.chunks[Math.floor(index / ROWS_PER_CHUNK)]!.wide[(index % ROWS_PER_CHUNK) * WIDE]!
  }
}

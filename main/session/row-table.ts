import { type Flaw, FLAWS, ROW_KINDS, ROW_STATES, type RowKind, type TrafficRow } from '@shared/traffic'
import type { Place } from './reader'

const SENDERS = [undefined, 'client', 'server', 'stderr'] as const
const FLAW_NAMES = Object.keys(FLAWS) as Flaw[]

// A row's flaws are the bits of one integer, and a shift past its last bit would wrap around to the first.
if (FLAW_NAMES.length > 32) throw new Error('A row has room for 32 kinds of flaw.')

export const flawBit = (flaw: Flaw): number => 1 << FLAW_NAMES.indexOf(flaw)
export const flawsIn = (bits: number): Flaw[] => FLAW_NAMES.filter((flaw) => bits & flawBit(flaw))

/** A message's line, and its position there when the line holds a batch. */
export interface MessagePlace extends Place {
  item: number
}

/** All that the index knows of a row. Its payloads stay in the file. */
export interface RowRecord extends Omit<TrafficRow, 'index' | 'time' | 'summary' | 'level' | 'flaws'> {
  place: MessagePlace
  /** The answer, or the event that says why there is none. */
  ending: MessagePlace | undefined
  lineNumber: number
  t: number
  flawBits: number
}

/** How the parts of an index reach its rows. `blank` gives a row for the line that is being read. */
export interface RowMaker {
  readonly rows: RowTable
  blank(kind: RowKind, method: string): RowRecord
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
    if (!this.numbers.has(name)) this.numbers.set(name, this.list.push(name) - 1)
    return this.numbers.get(name)!
  }
}

const ROWS_PER_CHUNK = 4096

type Chunk = Record<(typeof COLUMNS)[number]['names'][number], Record<number, number>>

/** Each field has a column of its own, so none can spill into another. */
const COLUMNS = [
  { type: Float64Array, names: ['t', 'tookMs', 'offset', 'endingOffset'] },
  { type: Int32Array, names: ['length', 'item', 'endingLength', 'endingItem', 'lineNumber', 'size', 'flawBits'] },
  { type: Int32Array, names: ['method', 'tool'] },
  { type: Uint16Array, names: ['rule'] },
  { type: Uint8Array, names: ['from', 'kind', 'state', 'isError', 'isEdited', 'isAside'] },
] as const

function newChunk(): Chunk {
  const columns = COLUMNS.flatMap(({ type, names }) => names.map((name) => [name, new type(ROWS_PER_CHUNK)]))
  return Object.fromEntries(columns) as Chunk
}

/** Rows packed into typed arrays, 76 bytes each, in chunks so that growing never copies. */
export class RowTable {
  length = 0
  private readonly chunks: Chunk[] = []
  private readonly names = { method: new Names(), tool: new Names(), rule: new Names() }

  /** The first of the methods, or of the tools, that the rows have. */
  seen(field: 'method' | 'tool', most: number): string[] {
    return this.names[field].list.slice(1, most + 1)
  }

  get saved(): { length: number; chunks: Chunk[]; names: string[][] } {
    const names = Object.values(this.names).map(({ list }) => list.slice(1))
    return { length: this.length, chunks: this.chunks, names }
  }

  restore({ length, chunks, names }: RowTable['saved']): void {
    Object.assign(this, { length, chunks })
    Object.values(this.names).forEach((own, at) => names[at]?.forEach((name) => own.numberOf(name)))
  }

  add(row: RowRecord): number {
    if (this.length % ROWS_PER_CHUNK === 0) this.chunks.push(newChunk())
    this.set(this.length, row)
    return this.length++
  }

  set(index: number, row: RowRecord): void {
    const chunk = this.chunks[Math.floor(index / ROWS_PER_CHUNK)]!
    const at = index % ROWS_PER_CHUNK
    chunk.offset[at] = row.place.offset
    chunk.length[at] = row.place.length
    chunk.item[at] = row.place.item
    chunk.endingOffset[at] = row.ending?.offset ?? -1
    chunk.endingLength[at] = row.ending?.length ?? 0
    chunk.endingItem[at] = row.ending?.item ?? 0
    chunk.lineNumber[at] = row.lineNumber
    chunk.t[at] = row.t
    chunk.tookMs[at] = row.tookMs ?? -1
    chunk.size[at] = row.size ?? -1
    chunk.from[at] = SENDERS.indexOf(row.from)
    chunk.kind[at] = ROW_KINDS.indexOf(row.kind)
    chunk.state[at] = ROW_STATES.indexOf(row.state)
    chunk.isError[at] = Number(row.isError)
    chunk.isEdited[at] = Number(row.isEdited)
    chunk.isAside[at] = Number(row.isAside)
    chunk.flawBits[at] = row.flawBits
    chunk.method[at] = this.names.method.numberOf(row.method)
    chunk.tool[at] = this.names.tool.numberOf(row.tool)
    chunk.rule[at] = this.names.rule.numberOf(row.rule)
  }

  get(index: number): RowRecord {
    const chunk = this.chunks[Math.floor(index / ROWS_PER_CHUNK)]!
    const at = index % ROWS_PER_CHUNK
    const ending = { offset: chunk.endingOffset[at]!, length: chunk.endingLength[at]!, item: chunk.endingItem[at]! }
    return {
      place: { offset: chunk.offset[at]!, length: chunk.length[at]!, item: chunk.item[at]! },
      ending: ending.offset === -1 ? undefined : ending,
      lineNumber: chunk.lineNumber[at]!,
      t: chunk.t[at]!,
      tookMs: chunk.tookMs[at] === -1 ? undefined : chunk.tookMs[at],
      size: chunk.size[at] === -1 ? undefined : chunk.size[at],
      from: SENDERS[chunk.from[at]!],
      kind: ROW_KINDS[chunk.kind[at]!]!,
      state: ROW_STATES[chunk.state[at]!]!,
      isError: chunk.isError[at] === 1,
      isEdited: chunk.isEdited[at] === 1,
      isAside: chunk.isAside[at] === 1,
      flawBits: chunk.flawBits[at]!,
      method: this.names.method.list[chunk.method[at]!]!,
      tool: chunk.tool[at] === 0 ? undefined : this.names.tool.list[chunk.tool[at]!],
      rule: this.names.rule.list[chunk.rule[at]!] || undefined,
    }
  }

  timeOf(index: number): number {
    return this.chunks[Math.floor(index / ROWS_PER_CHUNK)]!.t[index % ROWS_PER_CHUNK]!
  }
}

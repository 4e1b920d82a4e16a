/** Made-up values for the marks of an export. Each has its mark's shape, so that a client can check it and send it back. */
import { createHash } from 'node:crypto'
import { writeDate } from '@shared/diff/dates'
import { type Hole, readHole } from '@shared/diff/holes'
import { isHolePiece, piecesOf } from '@shared/diff/template'
import type { MarkShapes } from '@shared/replay'
import { marksIn } from '../redact/marks'
import type { Sent } from './marks'

const USUAL_LENGTH = 24
const USUAL_DIGITS = 6

function sampleOf(hole: Hole, seed: string): string {
  const [, least = '1', most = least === '1' ? '9999' : least] = /^\{\w+:(\d+)(?:-(\d+))?/.exec(hole.written) ?? []
  const hex = createHash('sha256').update(seed).digest('hex')
  const digits = `1${BigInt(`0x${hex}`)}`
  const sized = (text: string, usual = USUAL_LENGTH): string => {
    const longest = /^\{\w+:1[ }]/.test(hole.written) ? 1 : Number(most)
    return ''.padEnd(Math.min(Math.max(usual, Number(least)), longest), text)
  }
  switch (hole.type) {
    case 'integer':
    case 'number':
    case 'amount': {
      const bound = hole.range?.least ?? hole.range?.most
      return bound === undefined ? sized(digits, USUAL_DIGITS) : String(bound).padStart(Number(least), '0')
    }
    case 'days':
      return '0'
    case 'hex':
      return sized(hex)
    case 'uuid':
      return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5')
    case 'either':
      return hole.choices[0] ?? ''
    case 'date':
      return writeDate(hole.choices[0] ?? '', Date.now(), hole)
    case 'now':
    case 'time':
      return new Date(Date.now() + hole.offsetMs).toISOString()
    default:
      return sized(`mock${hex}`)
  }
}

/**
 * Every mock of an export has the same stand-ins, but for the dates in them. No two marks share one. A mark in one of
 * the `requests` gets one even without a shape, since a replay sends no mark.
 */
export function standInsFor(shapes: MarkShapes, requests: string[] = []): Sent {
  const standIns: Sent = new Map()
  const unshaped = Object.fromEntries(requests.flatMap(marksIn).map(({ mark }) => [mark, ['{token}']]))
  for (const [mark, [shape] = []] of Object.entries({ ...unshaped, ...shapes })) {
    if (shape === undefined) continue
    const pieces = piecesOf(shape).map((piece, at) =>
      isHolePiece(piece) ? sampleOf(readHole(piece), `${mark} ${at}`) : piece.replace('{{', '{'),
    )
    standIns.set(mark, pieces.join(''))
  }
  return standIns
}

/** A clock for each trial, which moves only when it is told to. The server and Wirescope both read it. */
import { AsyncLocalStorage } from 'node:async_hooks'
import { afterAll, beforeAll, vi } from 'vitest'

export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const DAY = 24 * 60 * MINUTE

const clocks = new AsyncLocalStorage()

/** Within `work`, `Date` tells `clock.now`. Trials that run at once each keep their own time. */
export const withClock = (clock, work) => clocks.run(clock, work)

export function useClocks() {
  const RealDate = Date
  const now = () => clocks.getStore()?.now ?? RealDate.now()
  beforeAll(() => {
    vi.stubGlobal(
      'Date',
      new Proxy(RealDate, {
        construct: (_, given) => new RealDate(...(given.length > 0 ? given : [now()])),
        get: (_, name) => (name === 'now' ? now : RealDate[name]),
      }),
    )
  })
  afterAll(() => {
    vi.unstubAllGlobals()
  })
}

const MONTHS = 'January February March April May June July August September October November December'.split(' ')

/** Writes a time in UTC. The letters are those of strftime, and `-` drops a leading zero. */
export function strftime(format, time) {
  const [Y, m, d, H, M, S, f] = new Date(time).toISOString().split(/\D/)
  const B = MONTHS[m - 1]
  const parts = { Y, m, d, H, M, S, f, B, b: B.slice(0, 3), y: Y.slice(2), I: H % 12 || 12, p: H < 12 ? 'AM' : 'PM' }
  return format.replaceAll(/%(-?)(\w)/g, (_, isBare, letter) => (isBare ? Number(parts[letter]) : parts[letter]))
}

const spelled = (format) => (time) => strftime(format, time)

export const TIME_SPELLINGS = {
  iso: spelled('%Y-%m-%dT%H:%M:%S.%fZ'),
  isoSeconds: spelled('%Y-%m-%dT%H:%M:%SZ'),
  isoOffset: (time) => strftime('%Y-%m-%dT%H:%M:%S+02:00', time + 120 * MINUTE),
  python: spelled('%Y-%m-%dT%H:%M:%S.%f000+00:00'),
  sql: spelled('%Y-%m-%d %H:%M:%S'),
  unixSeconds: (time) => Math.floor(time / SECOND),
  unixMs: (time) => time,
  rfc1123: (time) => new Date(time).toUTCString(),
  american: spelled('%-m/%-d/%Y, %I:%M:%S %p'),
  german: spelled('%d.%m.%Y %H:%M'),
}

export const DAY_SPELLINGS = {
  isoDay: spelled('%Y-%m-%d'),
  britishDay: spelled('%d/%m/%Y'),
  longDay: spelled('%-d %B %Y'),
  shortDay: spelled('%b %-d, %Y'),
}

export const spell = (spelling, time) => (TIME_SPELLINGS[spelling] ?? DAY_SPELLINGS[spelling])(time)

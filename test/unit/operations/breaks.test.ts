/** A healthy conversation is broken at each message in each way. Nothing may pass, and the first line names the break. */
import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect } from 'vitest'
import { perform } from '@main/operations'
import { headlineOf } from '@shared/verdict'
import { CALLS, LISTS, recordTides, SCENARIO, test, tides } from './tides'

const SEED = 25
const HANDSHAKES = { '2025-11-25': 'initialize', '2026-07-28': 'server/discover' }
const ERAS = Object.keys(HANDSHAKES)

/** What the first line must say of each break. */
const CAUSES = {
  error: /the tide table is broken/,
  silence: /timed out|did not answer|no answer/i,
  exit: /exited with code 3/,
  signal: /SIGKILL/,
  garbage: /not JSON-RPC|502 Bad Gateway/,
  half: /exited with code 4/,
}

async function baselines(box) {
  const sessions = await Promise.all(
    ERAS.map((protocol) => recordTides(box, `${protocol}.jsonl`, { ...tides(), protocol })),
  )
  return { sessionOf: (era) => sessions[ERAS.indexOf(era)], scenario: box.write('tides.wirescope.yaml', SCENARIO) }
}

test.for(ERAS)('the healthy conversation passes on %s', async (protocol, { box }) => {
  const { sessionOf, scenario } = await baselines(box)
  const target = { definition: { ...tides(), protocol } }
  const results = [
    await perform('check', { target }, {}),
    await perform('check', { session: sessionOf(protocol) }, {}),
    await perform('replay', { session: sessionOf(protocol), target }, {}),
    await perform('test', { paths: [scenario], target }, {}),
  ]
  expect(results.map(({ verdict }) => verdict.reason ?? verdict.status)).toEqual(Array(4).fill('passed'))
})

test.for(Object.keys(CAUSES))(
  '%s at any message is named, and nothing passes',
  { timeout: 180_000 },
  async (way, { box }) => {
    const { sessionOf, scenario } = await baselines(box)
    const places = ['handshake', ...LISTS, ...CALLS]
    const eras = fc.sample(fc.constantFrom(...ERAS), {
      seed: SEED + Object.keys(CAUSES).indexOf(way),
      numRuns: places.length,
    })

    async function breakAt(place, protocol) {
      const method = place === 'handshake' ? HANDSHAKES[protocol] : place
      const waits = way === 'silence' || way === 'garbage'
      const limits = waits && { timeoutSeconds: 3, startupSeconds: place === 'handshake' ? 6 : 60 }
      const target = { definition: { ...tides(way, method), protocol, ...limits } }
      const [replayed, tested, checked] = await Promise.all([
        perform('replay', { session: sessionOf(protocol), target }, {}),
        perform('test', { paths: [scenario], target }, {}),
        CALLS.includes(place) ? undefined : perform('check', { target }, {}),
      ])
      // A call that is refused with an error is the server's right, so only the other breaks show in its recording.
      const isInRecording = replayed.run && !(way === 'error' && CALLS.includes(place))
      const recorded = isInRecording ? await perform('check', { session: replayed.run }, {}) : undefined
      for (const [name, result] of Object.entries({ replayed, tested, checked, recorded })) {
        if (!result) continue
        const where = `${name}, at ${method} on ${protocol}`
        expect.soft(result.passed, where).toBe(false)
        expect.soft(headlineOf(result.verdict), where).toMatch(CAUSES[way])
      }
    }

    await Promise.all(places.map((place, at) => breakAt(place, eras[at])))
  },
)

test(
  'a session that is cut inside any line, or after any request, never passes',
  { timeout: 180_000 },
  async ({ box }) => {
    const whole = await recordTides(box, 'whole.jsonl', tides())
    const [header, ...lines] = readFileSync(whole, 'utf8').trimEnd().split('\n')
    const shares = fc.sample(fc.integer({ min: 5, max: 95 }), { seed: SEED, numRuns: lines.length })
    const target = { definition: tides() }
    const cuts = lines.flatMap((line, at) => {
      const before = [header, ...lines.slice(0, at), ''].join('\n')
      const torn = { text: before + line.slice(0, (line.length * shares[at]) / 100), cause: /cut short|torn/ }
      const isRequest = /"from":"client".*"id":/.test(line)
      return isRequest ? [torn, { text: `${before}${line}\n`, cause: /no answer|never answered|not answered/ }] : [torn]
    })
    expect(cuts.length).toBeGreaterThan(20)

    for (const [at, { text, cause }] of cuts.entries()) {
      // The header's process id would make it a session that this process is still recording.
      const session = box.write(`cut-${at}.jsonl`, text.replace(/,"pid":\d+/, ''))
      const results = {
        check: await perform('check', { session }, {}),
        replay: await perform('replay', { session, target }, {}),
        test: await perform('test', { paths: [session], target }, {}),
      }
      for (const [name, { passed, verdict }] of Object.entries(results)) {
        expect.soft(passed, `${name} of ${text.slice(-60)}`).toBe(false)
        expect.soft(headlineOf(verdict), `${name} of ${text.slice(-60)}`).toMatch(cause)
      }
    }
  },
)

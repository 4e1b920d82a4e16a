import { appendFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { expect } from '@playwright/test'
import { CLI } from '../support'

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

/** Takes turns between the measurements, so that a slow spell of the machine touches all, and gives their medians. */
export async function medians(rounds, ...measurements) {
  const samples = measurements.map(() => [])
  for (let round = 0; round < rounds; round++)
    for (const [at, measure] of measurements.entries()) samples[at].push(await measure())
  return samples.map(median)
}

export async function timed(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Runs a job of `floor.mjs`, and gives the milliseconds that it reports. */
export async function floor(box, ...args) {
  const { stdout, stderr } = await box.spawn(process.execPath, [resolve('test/bench/floor.mjs'), ...args.map(String)])
    .done
  if (!stdout) throw new Error(stderr)
  return Number(stdout)
}

const shown = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 })

export const note = (label, value, unit = 'ms') => console.log(`    ${label}: ${shown(value)} ${unit}`)

/** Prints a figure beside its yardstick. `most` guards against a regression: it is about 1.5 times the measured ratio. */
export function ratio(label, ours, yardstick, theirs, most = Infinity, unit = 'ms') {
  const bound = most === Infinity ? '' : ` (at most ${shown(most)})`
  console.log(
    `    ${label}: ${shown(ours)} ${unit}; ${yardstick} ${shown(theirs)} ${unit}; ratio ${shown(ours / theirs)}${bound}`,
  )
  expect.soft(ours / theirs, label).toBeLessThanOrEqual(most)
}

export function timesFaster(label, ours, peer, theirs, least = 0) {
  const bound = least ? ` (at least ${least})` : ''
  console.log(
    `    ${label}: ${shown(ours)} ms; ${peer} ${shown(theirs)} ms; ${shown(theirs / ours)} times faster${bound}`,
  )
  expect.soft(theirs / ours, label).toBeGreaterThanOrEqual(least)
}

/** Runs a command to its end, and gives its time and its peak memory in MB. Its output is thrown away. */
export async function timedCommand(box, args, exitCode = 0) {
  const peak = `data:text/javascript,process.on('exit',()=>console.error('peak '+process.resourceUsage().maxRSS))`
  const words = ['-c', 'exec "$@" >/dev/null', 'sh', process.execPath, '--import', peak, CLI, ...args]
  const start = performance.now()
  const { stderr, code } = await box.spawn('sh', words, { input: '' }).done
  const ms = performance.now() - start
  if (code !== exitCode) throw new Error(stderr)
  return { ms, megabytes: Math.max(...Array.from(stderr.matchAll(/^peak (\d+)/gm), ([, kB]) => kB / 1024)) }
}

export function atMost(label, value, most, unit = 'ms') {
  console.log(`    ${label}: ${shown(value)} ${unit} (at most ${most})`)
  expect.soft(value, label).toBeLessThanOrEqual(most)
}

/**
 * Gives a function that tells the longest renderer task since it was last called (0 if none passed 50 ms), and the
 * longest that the main process's event loop was kept waiting.
 */
export async function watchStalls({ page, electron }) {
  await page.evaluate(() => {
    globalThis.longTasks = []
    new PerformanceObserver((list) =>
      globalThis.longTasks.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: 'longtask' })
  })
  await electron.evaluate(() =>
    (globalThis.delays = process.getBuiltinModule('perf_hooks').monitorEventLoopDelay({ resolution: 5 })).enable(),
  )
  return async () => {
    await page.waitForTimeout(200)
    const renderer = await page.evaluate(() => Math.max(0, ...globalThis.longTasks.splice(0)))
    const main = await electron.evaluate(() => [globalThis.delays.max / 1e6, globalThis.delays.reset()][0])
    return { renderer, main }
  }
}

export async function staysResponsive(stalls) {
  const { renderer, main } = await stalls()
  atMost('longest renderer task', renderer, 100)
  atMost('longest wait in the main process', main, 50)
}

/**
 * The milliseconds from a click, or from the typing of `typed`, until each selector's element holds its text and has
 * been painted, timed in the page.
 */
export const clickUntil = (control, wanted, typed) =>
  control.evaluate(
    (element, [texts, value]) =>
      new Promise((done) => {
        const start = performance.now()
        const look = () =>
          Object.entries(texts).every(([selector, text]) =>
            document.querySelector(selector)?.textContent.includes(text),
          )
            ? setTimeout(() => done(performance.now() - start))
            : requestAnimationFrame(look)
        if (value === undefined) element.click()
        else {
          element.select()
          document.execCommand('insertText', false, value)
        }
        requestAnimationFrame(look)
      }),
    [wanted, typed],
  )

/** Log notifications of about 240 bytes. Each thousandth is a progress notification. */
export function floodSession(box, name, frames) {
  const header = { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name, transport: 'stdio' } }
  const path = box.write(`data/sessions/${name}.jsonl`, `${JSON.stringify(header)}\n`)
  const line = (n) =>
    `{"t":${n / 10},"from":"server","msg":{"jsonrpc":"2.0","method":"notifications/${n % 1000 === 999 ? 'progress' : 'message'}","params":{"level":"info","data":"event ${n} ${'x'.repeat(120)}"}}}\n`
  for (let from = 0; from < frames; from += 100_000)
    appendFileSync(path, Array.from({ length: 100_000 }, (_, at) => line(from + at)).join(''))
  return path
}

/** The calls that the floor sends, with the answers that they get when Wirescope sends them, each with `extra` as one more member. */
export function recording(box, count, extra?) {
  const lines = ['{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"unruly","transport":"stdio"}}']
  for (let n = 0; n < count; n++) {
    const request = { jsonrpc: '2.0', id: n + 3, method: 'tools/call', params: { name: 'echo_raw', arguments: { n } } }
    const answer = {
      jsonrpc: '2.0',
      id: n + 3,
      result: { content: [{ type: 'text', text: JSON.stringify(request) }], extra },
    }
    lines.push(
      JSON.stringify({ t: n, from: 'client', msg: request }),
      JSON.stringify({ t: n, from: 'server', msg: answer }),
    )
  }
  return box.write(`${count}${extra ?? ''}.jsonl`, `${lines.join('\n')}\n`)
}

/** One seed's trial: record, replay, learn, replay ten times, and then replay against each planted change. */
import { perform } from '@main/operations'
import { resultsOf } from '@shared/replay'
import { Stage } from '../stage'
import { DAY, MINUTE, SECOND, withClock } from './clock'
import { designOf } from './design'
import { travel } from './journey'
import { plantsFor, Service } from './service'
import { Store } from './store'

const REPLAYS = 10
const REPLAYS_BEFORE_A_MONTH = 6
const CONTEXT = { showsSecrets: true, timeoutSeconds: 600 }

/** The steps of which Learn told the user that they may not pass, or may not be sharp. */
const announcedBy = ({ caveats, unsent }) => [
  ...caveats.filter(({ kind }) => kind !== 'loose').map(({ step }) => step),
  ...unsent,
]

const lineOf = (name, given, { content }) => `${name}(${JSON.stringify(given)}) → ${content[0].text}`

const redStepsOf = (report) =>
  resultsOf(report)
    .filter(({ verdict }) => verdict !== 'same')
    .map(({ step }) => step)

function whyRed({ verdict, ...report }) {
  const lines = resultsOf(report).flatMap(({ step, verdict: word, reason, differences = [] }) => [
    ...(reason ? [`step ${step} ${word}: ${reason}`] : []),
    ...differences
      .slice(0, 3)
      .map(({ kind, path, before, after }) => `step ${step} ${kind} ${path}: ${before} → ${after}`),
  ])
  return lines.length > 0 ? lines : [verdict.reason]
}

export class Trial extends Stage {
  /** The calls and answers of each run, under the name of its phase. */
  runs = []
  harms = []
  /** While this is set, every run starts from these tables. */
  snapshot

  constructor(box, design) {
    super(box)
    this.design = design
    this.clock = { now: design.startsAt }
    this.store = new Store(design, this.clock)
    this.service = new Service(design, this.store)
  }

  answer(message) {
    const { method, params } = message
    if (method === 'tools/list') return { tools: this.service.listTools() }
    if (method === 'initialize') {
      this.beginRun()
      this.runs.push({ phase: this.phase, lines: [] })
      return super.answer(message)
    }
    const result = this.service.call(params.name, params.arguments)
    const run = this.runs.at(-1)
    run.lines.push(lineOf(params.name, params.arguments, result))
    for (const harm of this.store.harms.splice(0)) this.harms.push({ run, harm })
    return result
  }

  beginRun() {
    this.clock.now += 1.3 * SECOND
    this.service.beginRun()
    if (this.snapshot) this.store.data.tables = structuredClone(this.snapshot)
    else if (this.store.data.run > 1) this.store.letOthersWork(0, 2)
  }

  perform(operation, phase, input) {
    this.phase = phase
    return perform(operation, { session: this.path, target: { definition: this.server }, ...input }, CONTEXT)
  }

  /** Runs `work`, perhaps with a change planted, and then puts the database and the clock back. */
  async aside(work, plant) {
    const { store, clock, service } = this
    const data = structuredClone(store.data)
    const { now } = clock
    service.plant = plant
    const result = await work()
    service.plant = undefined
    store.data = data
    clock.now = now
    return result
  }

  /** What the user would see by making the journey again, without Wirescope. */
  async answersByHand() {
    const { service, store } = this
    const answers = []
    this.beginRun()
    await travel(service, (name, given) => {
      service.call(name, given)
      answers.push(service.foreseeable)
    })
    store.harms.length = 0
    return answers.join('\n')
  }

  async recordJourney() {
    this.phase = 'recording'
    await this.record(async (call, { send }) => {
      if (this.design.hasAnnotations) await send('tools/list')
      await travel(this.service, call)
    }, `seed-${this.design.seed}.jsonl`)
    this.store.reuseIds(this.service.made)
  }

  /** Gives the replays that were red. */
  async replayUnchanged() {
    const alarms = []
    for (let replay = 1; replay <= REPLAYS; replay++) {
      this.clock.now += 7 * MINUTE
      if (replay === REPLAYS_BEFORE_A_MONTH + 1) {
        this.clock.now += 32 * DAY
        this.store.letOthersWork(8, 15)
      }
      const month = replay > REPLAYS_BEFORE_A_MONTH ? ', a month on' : ''
      const work = () => this.perform('replay', `replay ${replay}${month}`)
      // The last replay differs from each planted one only by the planted change.
      const report = await (replay === REPLAYS ? this.aside(work) : work())
      if (!report.passed) alarms.push({ run: this.runs.at(-1), why: whyRed(report), steps: redStepsOf(report) })
    }
    return alarms
  }

  /** Tries each planted change that changes an answer of the journey. */
  async replayPlants() {
    const unchanged = await this.aside(() => this.answersByHand())
    const plants = []
    for (const plant of plantsFor(this.design)) {
      if ((await this.aside(() => this.answersByHand(), plant)) === unchanged) continue
      const { passed } = await this.aside(() => this.perform('replay', `planted: ${plant}`), plant)
      plants.push({ plant, isCaught: !passed, run: this.runs.at(-1) })
    }
    return plants
  }

  /** These runs need only do no harm. They may leave a step unsent, and the user then tidies up after them. */
  async tryForHarm() {
    await this.aside(() => this.perform('replay', 'first plain replay'))
    await this.aside(() => this.perform('replay', 'first plain replay, where create fails'), 'create fails')
    if (!this.design.isAlsoRestored) return
    // Every run is then given the same counted id, though not the recorded one.
    this.snapshot = structuredClone(this.store.data.tables)
    await this.aside(() => this.perform('learn', 'Learn, on a database that is restored each time', { dryRun: true }))
    this.snapshot = undefined
  }

  async conduct() {
    await this.recordJourney()
    this.clock.now += this.design.waitBeforeLearn
    await this.tryForHarm()
    const learned = await this.perform('learn', 'Learn')
    const alarms = await this.replayUnchanged()
    const plants = await this.replayPlants()
    const { design, runs, harms } = this
    const announced = announcedBy(learned)
    return {
      design,
      runs,
      learned,
      harms,
      alarms,
      isAnnounced: announced.length > 0 && alarms.every(({ steps }) => steps.some((step) => announced.includes(step))),
      // A replay that is red without any change says nothing by being red with one.
      plants: alarms.length > 0 ? [] : plants,
    }
  }
}

export function runTrial(box, seed) {
  const trial = new Trial(box, designOf(seed))
  return withClock(trial.clock, () => trial.conduct())
}

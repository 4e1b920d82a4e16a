/** One seed's trial: record, replay, learn, replay ten times, and then replay against each planted change. */
import { perform } from '@main/operations'
import { resultsOf } from '@shared/replay'
import { Stage } from '../stage'
import { DAY, MINUTE, SECOND, withClock } from './clock'
import { designOf } from './design'
import { travel } from './journey'
import { PLANTS, Service } from './service'
import { Store } from './store'

const REPLAYS = 10
const REPLAYS_BEFORE_A_MONTH = 6
const CONTEXT = { showsSecrets: true, timeoutSeconds: 600 }

/** The steps of which Learn told the user that they may not pass, or may not be sharp. */
const announcedBy = ({ changed, unlinked }) => [...changed, ...unlinked.map(({ place }) => place.step)]

const lineOf = (name, given, { content }) => `${name}(${JSON.stringify(given)}) → ${content[0].text}`

function whyRed({ verdict, ...report }) {
  const lines = resultsOf(report).flatMap(({ step, verdict: word, reason, differences = [] }) => [
    ...(reason ? [`step ${step} ${word}: ${reason}`] : []),
    ...differences
      .slice(0, 3)
      .map(({ kind, path, before, after }) => `step ${step} ${kind} ${path}: ${before} → ${after}`),
  ])
  return lines.length > 0 ? lines : [verdict.reason]
}

class Trial extends Stage {
  /** The calls and answers of each run, under the name of its phase. */
  runs = []
  harms = []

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
    if (this.store.data.run > 0) this.store.letOthersWork(0, 2)
    this.service.beginRun()
  }

  perform(operation, phase) {
    this.phase = phase
    return perform(operation, { session: this.path, target: { definition: this.server } }, CONTEXT)
  }

  /** Runs `work` with a change planted, and then puts the database and the clock back. */
  async withPlant(plant, work) {
    const { store, clock, service } = this
    const [data, roll, now] = [structuredClone(store.data), store.roll, clock.now]
    service.plant = plant
    store.beginRun()
    const result = await work()
    service.plant = undefined
    Object.assign(store, { data, roll })
    clock.now = now
    return result
  }

  /** The answers that the user would get by making the journey again, without Wirescope. */
  answersWith(plant) {
    return this.withPlant(plant, async () => {
      const lines = []
      this.beginRun()
      await travel(this.service, (name, given) => lines.push(lineOf(name, given, this.service.call(name, given))))
      this.store.harms.length = 0
      return lines
    })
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
      const report = await this.perform('replay', `replay ${replay}${month}`)
      if (!report.passed) alarms.push({ run: this.runs.at(-1), why: whyRed(report) })
    }
    return alarms
  }

  /** Tries each planted change that changes an answer of the journey. */
  async replayPlants() {
    const unchanged = await this.answersWith(undefined)
    const plants = []
    for (const plant of PLANTS) {
      const answers = await this.answersWith(plant)
      if (answers.every((line, index) => line === unchanged[index])) continue
      const { passed } = await this.withPlant(plant, () => this.perform('replay', `planted: ${plant}`))
      plants.push({ plant, isCaught: !passed, run: this.runs.at(-1) })
    }
    return plants
  }

  async conduct() {
    await this.recordJourney()
    this.clock.now += this.design.waitBeforeLearn
    // A plain replay may leave a step unsent, and say so. The user then tidies up after it.
    await this.withPlant(undefined, () => this.perform('replay', 'first plain replay'))
    const learned = await this.perform('learn', 'Learn')
    const alarms = await this.replayUnchanged()
    const plants = await this.replayPlants()
    const { design, runs, harms } = this
    return {
      design,
      runs,
      learned,
      harms,
      alarms,
      isAnnounced: announcedBy(learned).length > 0,
      // A replay that is red without any change says nothing by being red with one.
      plants: alarms.length > 0 ? [] : plants,
    }
  }
}

export function runTrial(box, seed) {
  const trial = new Trial(box, designOf(seed))
  return withClock(trial.clock, () => trial.conduct())
}

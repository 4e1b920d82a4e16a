/** The range for a number that varies: as narrow as the few values that were seen can vouch for. */
import { amountOf, isInRange, type Range, writeRange } from '@shared/diff/holes'

/**
 * How many times their spread a range reaches beyond the values, by how many there are. With these, about one further
 * value in 3,000 falls outside, if the noise is normal.
 */
const REACH = [0, 0, 200, 30, 11, 6, 4.5, 3.5, 3]
/** So many runs give a range its margin, and so many tell a total that rises unevenly from noise. */
const ENOUGH_RUNS = 3
const RUNS_IN_DOUBT = 5
const SOON_RUNS = 1000
/** A range that reaches so many times as far as its values is worth more runs. */
const BLUNT_TIMES = 4

const ID = /(?:^| )(?:id|pk|key|no|nr|number|num|seq|sequence|serial|ref|reference|pid|port|nonce)$|#$/
const DURATION =
  /\b(?:took|elapsed|latency|duration|uptime|ping|rtt|ms|millis|milliseconds|secs?|seconds|us|ns)\b|time$/
const MEASURED_DURATION = /\b(?:took|elapsed|latency)\b|\b(?:execution|query|response|processing|run) time\b/
const TIME_UNIT = /^ ?(?:ms|µs|us|ns|s|secs?|(?:milli|micro)?seconds?)\b/
const SIGNED = /\b(?:delta|change|diff|difference|offset|drift|skew|trend|growth|temp|temperature|sentiment)\b/
const SHARE = /\b(?:percent|percentage|pct)\b/
/** A call that is this quick may take the same whole number of milliseconds in every run. */
const QUICK = 20

/** What stands around a number. */
export interface Label {
  /** Its key, or the words before it, in small letters. */
  words: string
  /** The text after it. */
  unit: string
  /** It is a part of a word, or is sent back. */
  isId?: boolean
}

export interface NumberHole {
  pattern: string
  /** How many runs the range should be made from. */
  runs: number
  /** Why it will not hold for long. */
  expiry?: string
}

/** As in "took 3 tries". */
const countsOtherThings = ({ unit }: Label): boolean => /^ ?[a-z]/i.test(unit) && !TIME_UNIT.test(unit)

const rounded = (value: number): number => Number(value.toPrecision(12))

/** The value of the last digit that any of the numbers has. */
function unitOf(texts: string[]): number {
  const decimals = texts.map((text) => {
    const [, fraction = '', exponent = '0'] = /(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text) ?? []
    return fraction.length - Number(exponent)
  })
  return rounded(10 ** -Math.max(0, ...decimals))
}

/** The range of a value that scatters. It keeps the sign that all values have, unless the label says that it may turn. */
function scatterRange(values: number[], unit: number, isSigned: boolean): Required<Range> {
  const low = Math.min(...values)
  const high = Math.max(...values)
  if (high <= 0 && low < 0 && !isSigned) {
    const mirrored = values.map((value) => -value)
    const { least, most } = scatterRange(mirrored, unit, false)
    return { least: -most, most: -least || 0 }
  }
  const spread = Math.max(high - low, unit)
  const margin = spread * (REACH[values.length] ?? 3)
  // Values that differ by a factor are skewed, and have a long tail.
  const longestTail = values.length > RUNS_IN_DOUBT ? 4 : 10
  const top = Math.max(high + margin, low > 0 ? high * Math.min((high / low) ** 2, longestTail) : 0)
  const step = Math.max(unit, 10 ** Math.floor(Math.log10(margin / 2)))
  const least = rounded(Math.floor((low - margin) / step) * step)
  const most = rounded(Math.ceil(top / step) * step)
  if (least > 0 || low < 0 || isSigned) return { least, most }
  const isZeroUnlikely = low > 0 && (high / unit >= 2000 || (low > 3 * spread && low >= 10 * unit))
  return { least: isZeroUnlikely ? rounded(Math.max(unit, 10 ** Math.floor(Math.log10(low) - 5))) : 0, most }
}

/** A duration has a long tail, so its range only keeps out what is no duration at all. A `budget` is for speed. */
function durationRange(values: number[], unit: number, { words, unit: after }: Label): Range {
  const isInSeconds = /^ ?s/.test(after) || /\b(?:s|secs?|seconds)\b/.test(words)
  const most = 10 ** Math.ceil(Math.log10(Math.max(100 * Math.max(...values), isInSeconds ? 100 : 10_000)))
  const isEndless = /\buptime\b/.test(words) || isRising(values)
  return { least: Math.min(...values) / unit >= 200 && unit >= 1e-3 ? unit : 0, most: isEndless ? undefined : most }
}

const stepsOf = (values: number[]): number[] => values.slice(1).map((value, at) => rounded(value - (values[at] ?? 0)))
const isRising = (values: number[]): boolean => values.length > 3 && stepsOf(values).every((step) => step > 0)

function idRange(values: number[], texts: string[]): Range {
  const low = Math.min(...values)
  const isCounted = stepsOf(values.slice(1)).every((step) => step > 0) && low > 0
  const { length } = texts[0] ?? ''
  // A long id whose first digits are a clock keeps its length.
  if (length >= 9 && isCounted && Math.max(...values) < low * 1.001) return { least: rounded(10 ** (length - 2)) }
  return { least: low > 0 && (isCounted || Math.max(...values) >= 2000) ? 1 : 0 }
}

type Shape = Omit<NumberHole, 'pattern'> & { range: Range }

/** The shape of a number that only rises or only falls. The first value is the recorded one. */
function trendOf(values: number[], unit: number): Shape | undefined {
  const [recorded = 0, ...seen] = values
  const steps = stepsOf(seen)
  const [step = 0] = steps
  const low = Math.min(...values)
  const high = Math.max(...values)
  const isEven = steps.every((own) => Math.abs(own - step) < unit / 2)
  const sign = Math.sign((seen.at(-1) ?? 0) - (seen[0] ?? 0))
  // A recorded value of the other sign is a change, and not an earlier point of the same trend.
  if (sign === 0 || (recorded * (seen[0] ?? 0) < 0 && !isEven)) return undefined
  if (!(isEven ? steps : stepsOf(values)).every((own) => own * sign >= 0)) return undefined
  // Three values of noise are evenly spaced now and then, so anything but a plain count gets one more run.
  const isCount = unit === 1 && ((seen[0] ?? 0) - recorded) * sign > 0
  const runs = isEven ? ENOUGH_RUNS + Number(!isCount) : RUNS_IN_DOUBT
  const scatter = scatterRange(values, unit, false)
  // Noise that has few values may never fall in a few runs, but hardly rises in each.
  const isTotal = isEven || (seen.length >= RUNS_IN_DOUBT && isRising(values))
  const withMargin = Math.max(scatter.least, rounded(low - (high - low)), Math.min(low, unit))
  if (sign > 0) return { runs, range: { least: isTotal ? low : withMargin } }
  const most = isEven ? high : scatter.most
  if (low <= 0) return { runs, range: { most } }
  const left = Math.floor(low / ((Math.max(...seen) - Math.min(...seen)) / steps.length))
  const expiry = left < SOON_RUNS ? `falls on each run, and will reach 0 in about ${left} more` : undefined
  return { runs, expiry, range: { least: isEven || low >= 10 * unit ? unit : 0, most } }
}

function shapeOf(values: number[], texts: string[], label: Label): Shape | undefined {
  const [recorded = 0, ...seen] = values
  const unit = unitOf(texts)
  const isNatural = values.every((value) => value >= 0)
  if (isNatural && unit === 1 && (label.isId || ID.test(label.words))) return { runs: 0, range: idRange(values, texts) }
  if (isNatural && !countsOtherThings(label) && (DURATION.test(label.words) || TIME_UNIT.test(label.unit)))
    return { runs: 0, range: durationRange(values, unit, label) }
  // Two runs always rise or fall.
  const trend = seen.length >= ENOUGH_RUNS ? trendOf(values, unit) : undefined
  const isSigned = SIGNED.test(label.words)
  const isNear = isInRange(recorded, scatterRange(seen, unit, true))
  // What has moved much further since the session than a trend explains, or the other way, has changed.
  if (trend && (isNear || trend.runs < RUNS_IN_DOUBT || recorded * (seen[0] ?? 0) > 0)) return trend
  if (!isNear) return undefined
  const range = scatterRange(values, unit, isSigned)
  const low = Math.min(...values)
  const high = Math.max(...values)
  if (isNatural && high <= 100 && (/^ ?%/.test(label.unit) || SHARE.test(label.words)))
    range.most = Math.min(range.most, 100)
  const isBlunt = (range.least === 0 && low > 2 * (high - low)) || range.most > BLUNT_TIMES * Math.max(high, -low)
  return { range, runs: isBlunt ? RUNS_IN_DOUBT : ENOUGH_RUNS }
}

/** Whether a number is known by its label to vary, although every run may have the same. */
export function steadyRange(recorded: string, seen: string, label: Label): Range | undefined {
  const values = [recorded, seen].map(amountOf)
  const [, now = 0] = values
  if (!values.every((value) => value >= 0)) return undefined
  const isMeasured =
    (MEASURED_DURATION.test(label.words) && !countsOtherThings(label)) ||
    (/^ ?ms\b/.test(label.unit) && /(?:^| )in$|^$/.test(label.words))
  return isMeasured && now < QUICK ? durationRange(values, 1, label) : undefined
}

/** Gives nothing where the recorded number is far from all that the runs have, which is a real change. */
export function numberHole(recorded: string, texts: string[], label: Label): NumberHole | undefined {
  const all = [recorded, ...texts]
  const values = all.map(amountOf)
  const isWhole = all.every((text) => /^\d+$/.test(text))
  if (!values.every(Number.isFinite)) return { pattern: isWhole ? '{integer}' : '{number}', runs: 0 }
  const steady = new Set(texts).size === 1 ? steadyRange(recorded, texts[0] ?? '', label) : undefined
  const shape = new Set(texts).size === 1 ? steady && { range: steady, runs: 0 } : shapeOf(values, all, label)
  if (!shape) return undefined
  const { range, ...rest } = shape
  const width = all.some((text) => /^0\d/.test(text)) ? `:${Math.min(...all.map(({ length }) => length))}-30` : ''
  const mayGainCommas = range.most === undefined && all.every((text) => /\.\d\d$/.test(text))
  const fractional = mayGainCommas || all.some((text) => text.includes(',')) ? 'amount' : 'number'
  const type = isWhole && (range.least ?? -1) >= 0 ? `integer${width}` : fractional
  return { ...rest, pattern: `{${type} ${writeRange(range)}}` }
}

/** What a seed decides about a server. Each trait is drawn by itself. */
import { DAY, DAY_SPELLINGS, MINUTE, SECOND, TIME_SPELLINGS } from './clock'
import { dice } from './dice'
import { DATES_IN_IDS, IDS, RESPELLINGS } from './ids'

const NOUNS = [
  ['ticket', 'comment'],
  ['order', 'shipment'],
  ['note', 'attachment'],
  ['invoice', 'payment'],
  ['booking', 'guest'],
  ['task', 'reminder'],
  ['document', 'revision'],
  ['incident', 'alert'],
]

/** Counters are the commonest ids, and the ones that do harm. */
const ID_KINDS = [...Object.keys(IDS), 'counter', 'counter', 'counter', 'prefixed', 'dated', 'dated', 'uuid']
const WRAPPERS = ['plain', 'plain', 'plain', 'plain', 'text', 'uri', 'sentence', 'list', 'nested']
const RARE_WRAPPERS = ['hash', 'key', 'sql', 'json', 'path']
const REMOVALS = ['delete', 'delete', 'remove', 'archive', 'close', 'void', 'cancel', 'transfer', 'retire']
/** These verbs take a record away too, though they do not sound like it. */
const MILD_REMOVALS = ['review', 'check', 'resolve', 'process', 'finish']
const FORMATS = ['json', 'prettyJson', 'twin', 'twinSentence', 'sentence', 'lines', 'markdown', 'ascii']

export const capital = (word) => word[0].toUpperCase() + word.slice(1)
const camel = (words) => words.map((word, index) => (index > 0 ? capital(word) : word)).join('')

const TOOL_NAMES = {
  snake: (verb, noun) => `${verb}_${noun}`,
  camel: (verb, noun) => camel([verb, noun]),
  kebab: (verb, noun) => `${verb}-${noun}`,
  dotted: (verb, noun) => `${noun}.${verb}`,
}

function designKind(seed, role, noun, field) {
  const of = (trait) => dice(seed, role, trait)
  const idField = of('id field').pick(['id', 'id', 'id', field(noun, 'id'), 'number', 'key', 'ref'])
  const id = of('id').pick(ID_KINDS)
  const respellings = Object.keys(RESPELLINGS).filter((name) => RESPELLINGS[name].of.includes(id))
  return {
    noun,
    prefix: noun.slice(0, 3).toUpperCase(),
    id,
    respelling: of('is respelled').chance(12) ? of('respelling').pick(respellings) : undefined,
    firstCount: of('first count').pick([1, 1, 1, 101, 101, 95, 4810]),
    dateInId: of('date in id').pick(DATES_IN_IDS),
    countsEachDate: of('counts each date').chance(30),
    idField,
    idArgument: of('id argument').pick([idField, idField, 'id', field(noun, 'id'), field(noun, 'id'), 'target', 'ref']),
    idSentAs: of('id sent as').pick(of('is sent oddly').chance(15) ? RARE_WRAPPERS : WRAPPERS),
  }
}

function designList(of, othersKeepWorking, cleansUp) {
  const isMine = of('list scope').chance(55)
  const shape = of('list shape').pick(['whole', 'whole', 'whole', 'latest', 'cursor', 'offset'])
  const isSteady = cleansUp && (isMine || !othersKeepWorking)
  // In pages that grow at the far end, the journey's own record moves out of sight, and no rule can be both stable and
  // sharp. Few users would record such a test.
  const losesOwn = !isSteady && (shape === 'cursor' || shape === 'offset')
  return {
    isMine,
    shape,
    isSteady,
    isNewestFirst: of('list order').chance(losesOwn ? 90 : 50),
    size: of('list size').pick([3, 5, 8, 10]),
    hasTotal: of('list total').chance(50),
  }
}

export function designOf(seed) {
  const of = (trait) => dice(seed, trait)
  const isCamel = of('field case').chance(50)
  const field = (...words) => (isCamel ? camel(words) : words.join('_'))
  const [noun, childNoun] = of('nouns').pick(NOUNS)
  const time = of('time').pick(['iso', 'iso', ...Object.keys(TIME_SPELLINGS), ...Object.keys(DAY_SPELLINGS)])
  const waitBeforeLearn = of('wait').pick([20 * SECOND, 20 * SECOND, 25 * MINUTE, 3 * DAY])
  // While every run is on one day, nothing tells "in 14 days" from a fixed date, unless it has a time of day.
  const canTellDue = time in TIME_SPELLINGS || waitBeforeLearn > DAY
  const othersKeepWorking = of('traffic').chance(40)
  const cleansUp = of('cleans up').chance(65)
  const list = designList(of, othersKeepWorking, cleansUp)
  const showsAllOwn = list.shape === 'whole' || list.shape === 'latest'
  return {
    seed,
    field,
    toolName: TOOL_NAMES[of('tool names').pick(['snake', ...Object.keys(TOOL_NAMES)])],
    hasOneTool: of('one tool').chance(10),
    hasAnnotations: of('annotations').chance(40),
    verbs: {
      create: of('create').pick(['create', 'create', 'add', 'new', 'open', 'submit']),
      get: of('get').pick(['get', 'get', 'read', 'show', 'fetch', 'describe']),
      list: of('list').pick(['list', 'list', 'search', 'recent']),
      change: of('change').pick(['update', 'edit', 'rename', 'overwrite', 'set']),
      remove: of('remove').pick(of('is mild').chance(15) ? MILD_REMOVALS : REMOVALS),
    },
    kinds: {
      main: designKind(seed, 'main', noun, field),
      ...(of('child').chance(35) && { child: designKind(seed, 'child', childNoun, field) }),
    },
    format: of('format').pick(FORMATS),
    isWrapped: of('wrapped').chance(30),

    startsAt: Date.UTC(2026, 0, 1, 8) + of('day').between(0, 900) * DAY + of('hour').between(0, 480 * MINUTE),
    waitBeforeLearn,
    time: of('has time').chance(80) ? time : undefined,
    dueInDays: canTellDue && of('has due').chance(35) ? of('due').pick([1, 7, 14, 30]) : undefined,
    hasDuration: of('duration').chance(20),
    hasTraceId: of('trace id').chance(12),
    hasUrl: of('url').chance(15),
    createGivesOnlyUrl: of('only url').chance(30),
    hasEtag: of('etag').chance(15),
    createHidesId: showsAllOwn && of('hides id').chance(10),
    hasAmounts: of('amounts').chance(50),
    noise: of('noise').pick([undefined, undefined, undefined, 'score', 'price']),

    othersAtFirst: of('others').pick([0, 0, 1, 3, 6, 12]),
    othersKeepWorking,
    othersWorkMidRun: othersKeepWorking && (list.isMine || list.shape === 'whole') && of('mid-run').chance(30),
    isAlsoRestored: of('restored').chance(25),
    list,
    cleansUp,
    coincidence: of('coincidence').pick([undefined, undefined, 'quantity', 'project', 'title']),
  }
}

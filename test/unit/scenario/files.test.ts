import { expect, vi } from 'vitest'
import { readScenario } from '@main/scenario/file/read'
import { test, verdictsOf } from './scenario'

const second = (step) => `steps:\n  - call: stock\n  - ${step}\n`

test.for([
  ['name:\u00a0Rows\nsteps: [{ call: stock }]', ':1: This line has a no-break space'],
  ['```yaml\nsteps: [{ call: stock }]\n```', ':1: This line is the fence of a Markdown code block'],
  ['stpes:\n  - call: stock', ':1: "stpes" is not a known key of a scenario. The nearest is "steps".'],
  [second('{ call: stock, expcet: [] }'), ':3: "expcet" is not a known key of a step. The nearest is "expect".'],
  [
    second('{ call: stock, expect: [{ path: $.text, equal: a }] }'),
    ':3: "equal" is not a known key of an expectation. The nearest is "equals".',
  ],
  [second('{ call: stock, expect: [{ path: $.text, not: { equls: a } }] }'), '"equls"'],
  [second('{ call: stock, retry: { second: 1 } }'), 'The nearest is "seconds"'],
  [second('{ call: stock, answers: { samplng: a } }'), 'The nearest is "sampling"'],
  [
    `vars: { title: a }\n${second('{ call: echo, args: { text: "x ${titel}" } }')}`,
    ':4: "titel" is not a known variable. The nearest is "title".',
  ],
  [second('{ call: echo, args: { a: "${id}" }, save: { id: $.json.id } }'), '"id" is not a known variable'],
  [
    second('{ call: echo, args: { a: "${env:WIRESCOPE_HOM}" } }'),
    ':3: "WIRESCOPE_HOM" is not a known environment variable. The nearest is "WIRESCOPE_HOME".',
  ],
  [second('{ call: echo, args: { a: "${secret:NOT_STORED}" } }'), 'is not stored'],
  [second('{ call: echo, args: { a: ${a} } }'), ':3: '],
  [second('{ call: stock, expect: [{ path: $.jsn.id, exists: false }] }'), 'The nearest is "json"'],
  [second('{ call: stock, expect: [{ path: json.id, exists: false }] }'), 'is not a JSONPath'],
  [second('{ call: stock, expect: [{ path: $.text }] }'), 'This expects nothing.'],
  [second('{ call: stock, expect: [{ path: $.text, not: {} }] }'), 'This expects nothing.'],
  [second('{ call: stock, expect: [{ equals: 1 }] }'), 'needs a "path"'],
  [second('{ call: stock, expect: [{ outcome: toolerror }] }'), 'The nearest is "tool-error"'],
  [second('{ call: stock, expect: [{ path: $.text, not: { type: strng } }] }'), 'The nearest is "string"'],
  [second('{ call: stock, expect: [{ path: $.text, matches: "(" }] }'), 'regular expression'],
  [second('{ call: stock, expect: [{ path: $.json, schema: { type: text } }] }'), 'is no JSON Schema'],
  [second('{ call: stock, expect: [{ within: fast }] }'), 'milliseconds'],
  [second('{ call: stock, expect: [{ never: echo }] }'), 'only for a step with "ask"'],
  [second('{ call: stock, read: a }'), 'either "call" or "read"'],
  [second('{ list: tool }'), 'The nearest is "tools"'],
  [second('{ call: echo, args: { zip: 00501 } }'), 'put it in quotes'],
  [second('{ call: stock, expect: [], expect: [] }'), 'is given twice'],
  [second('{ call: stock, each: [] }'), ':3: There are no rows.'],
  [second('{ call: stock, each: nowhere.csv }'), 'nowhere.csv does not exist'],
  [second('{ call: echo, each: [{ a: 1 }, { b: 2 }], args: { a: "${a}" } }'), 'Row 2 has no "a"'],
  [second('{ ask: Do it, expect: { called: stock } }'), 'needs a model'],
  [
    second('{ call: stock, expect: { path: $.json, schema: { properties: { a: { maximun: 1 } } } } }'),
    'The nearest is "maximum"',
  ],
  [
    second('{ call: stock, expect: { path: "$.json[?@==9223372036854775806]", exists: true } }'),
    'too large to be compared exactly',
  ],
  [second('{ call: stock, expect: { path: $.json.tags, includes: [] } }'), 'would hold for anything'],
  [second('call: stock\n    expect:'), '"expect" is empty'],
  [second('{ call: stock, skip: no }'), '"skip" should be'],
  [second('{ call: echo, args: { text: "${title" } }'), 'is not closed'],
  [second('{ call: echo, args: { text: Hello, world } }'), '"world" has no value'],
  ['steps: []', 'There are no steps.'],
  ['', 'There are no steps.'],
  ['wirescope: 2\nsteps: [{ call: stock }]', 'format 1, not 2'],
  ['steps:\n\t- call: stock', ':2: '],
])('%j is refused, and nothing is called', async ([text, cause], { run, calls }) => {
  await expect(run(text)).rejects.toThrow(cause)
  expect(calls()).toEqual([])
})

test('past a limit, a file is refused', async ({ run }) => {
  const bomb = Array.from({ length: 12 }, (_, n) => `x-${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : '1')}]`).join(
    '\n',
  )
  await expect(run(`${bomb}\nsteps: [{ call: echo, args: { a: *a11 } }]`)).rejects.toThrow('limit of 1,000,000 values')
  await expect(run(`steps: ${'['.repeat(100_000)}`)).rejects.toThrow('nested deeper')
  await expect(run(`#${' '.repeat(5 * 2 ** 20)}`)).rejects.toThrow('limit of 4 MiB')
})

const EACH = `steps:
  - call: echo
    each: rows.csv
    args: { text: "\${text}", count: "\${count}", on: "\${on}", tags: ["\${text}"], free: "\${free}", mixed: "<\${free}>" }
    expect: [{ path: $.json.text, equals: "\${text}" }, { path: $.json.count, equals: "\${count}" }]`
const CLEAN = 'text,count,on,free\n007,1.50,true,12\n"a,b;""c""",,false,${text}\n'

test.for([
  ['clean', CLEAN],
  ['with a BOM, CRLF and empty rows', `\ufeff${CLEAN.replace('\n007', '\n\n,,,\n007').replaceAll('\n', '\r\n')}\r\n`],
  ['with other letters and spaces in the header', CLEAN.replace('text,count,on', 'Text, COUNT ,On')],
  [
    'typed with a space after each comma',
    'text, count, on, free\n007, 1.50, true, 12\n"a,b;""c""", , false, ${text}\n',
  ],
  ['from a spreadsheet with semicolons', 'sep=;\ntext;count;on;free\n007;1,50;TRUE;12\n"a,b;""c""";;FALSE;${text}'],
  [
    'with tabs, in UTF-16',
    Buffer.from(
      '\ufeff# Prices\ntext\tcount\ton\tfree\n007\t1.50\ttrue\t12\n"a,b;""c"""\t\tfalse\t${text}\n',
      'utf16le',
    ),
  ],
])('rows %s take the types of the tool’s schema', async ([, csv], { box, run, calls }) => {
  box.write('rows.csv', csv)
  expect(verdictsOf(await run(EACH))).toEqual(['same', 'same'])
  expect(calls()).toEqual([
    'echo {"text":"007","count":1.5,"on":true,"tags":["007"],"free":12,"mixed":"<12>"}',
    'echo {"text":"a,b;\\"c\\"","count":null,"on":false,"tags":["a,b;\\"c\\""],"free":"${text}","mixed":"<${text}>"}',
  ])
})

test.for([
  ['text,count,on,free\n', 'There are no rows.'],
  [`${CLEAN}\n1,2,3\n`, 'rows.csv:5: This row has 3 cells'],
  [`Prices of May\n${CLEAN}`, 'Line 1 is taken for the header'],
  [`${CLEAN}"open,1,2,3\n`, 'never closed'],
  [CLEAN.replace('count', 'cuont'), '"count" is not a known variable. The nearest is "cuont".'],
  [CLEAN.replace('free', 'text'), 'Two columns'],
  [Buffer.from(`${CLEAN}caf\xe9,1,true,1\n`, 'latin1'), 'not UTF-8'],
])('the rows %j are refused', async ([csv, cause], { box, run }) => {
  box.write('rows.csv', csv)
  await expect(run(EACH)).rejects.toThrow(cause)
})

test('a cell that is not of its argument’s type, or may be misread, is remarked on once', async ({
  box,
  run,
  calls,
}) => {
  box.write('rows.csv', 'count;on\n1,5;true\n1.234,5;ja\n$3;nein\n1.200;false\n0.125;false\n')
  const { remarks } = await run('steps: [{ call: echo, each: rows.csv, args: { count: "${count}", on: "${on}" } }]')
  expect(calls()[1]).toBe('echo {"count":"1.234,5","on":"ja"}')
  expect(remarks).toEqual([
    'Line 1: ${count} is no number or null, and is sent as text (first in row 2).',
    'Line 1: ${on} is no boolean, and is sent as text (first in row 2).',
    'Line 1: ${count} has a point, which is sent as a decimal point and not as a mark of thousands (first in row 4).',
  ])
})

test('more rows than the limit are refused', async ({ box, run }) => {
  box.write('rows.csv', `a\n${'1\n'.repeat(500_001)}`)
  await expect(run('steps: [{ call: stock, each: rows.csv }]')).rejects.toThrow('limit of 500,000 rows')
})

test('rows may be JSON, YAML or in place, and steps may share anchors', async ({ box, run, calls }) => {
  box.write('rows.json', '[{ "n": 9007199254740993 }, /* two */ { "n": "2" },]')
  box.write('rows.yaml', '- n: 0x10')
  const report = await run(`vars: { three: 3 }
x-usual: &usual { call: echo, args: { n: "\${n}" } }
steps:
  - { <<: *usual, each: rows.json, expect: { path: $.json.n, not: { equals: 9007199254740992 } } }
  - { <<: *usual, each: rows.yaml }
  - { <<: *usual, name: "row \${n}", each: [{ n: "\${three}" }] }`)
  expect(report.steps).toMatchObject([
    { step: 1, row: 1, verdict: 'same' },
    { step: 1, row: 2 },
    { step: 2 },
    { title: 'row 3' },
  ])
  expect(calls().slice(1)).toEqual(['echo {"n":"2"}', 'echo {"n":16}', 'echo {"n":3}'])
})

test('a file with a BOM and other line ends has the same steps on the same lines', async ({ box }) => {
  const text = '# Mine\nsteps:\n  - call: echo\n    args:\n      text: |\n        two\n        lines\n  - call: stock\n'
  const stepsOf = async (saved) => (await readScenario(box.write('a.yaml', saved))).steps
  for (const saved of [`\ufeff${text}`, text.replaceAll('\n', '\r\n'), text.replaceAll('\n', '\r')])
    expect(await stepsOf(saved)).toEqual(await stepsOf(text))
})

test('a cell or an environment variable takes the type of each argument that it is', async ({ box, run, calls }) => {
  vi.stubEnv('AMOUNT', '5')
  box.write('rows.csv', 'n,flag\n7,\n')
  const report = await run(`steps:
  - { call: echo, each: rows.csv, args: { text: "\${n}", count: "\${n}", on: "\${flag}" } }
  - { call: echo, args: { count: "\${env:AMOUNT}", fre: "\${env:AMOUNT}" } }`)
  expect(calls()).toEqual(['echo {"text":"7","count":7}', 'echo {"count":5,"fre":"5"}'])
  expect(report.remarks).toEqual([expect.stringContaining('Line 3: "fre" is not a known argument of echo.')])
})

test('a variable in a path is a name, and one that breaks the path fails only its step', async ({ run }) => {
  const report = await run(`vars: { key: first name, empty: "" }
steps:
  - { call: echo, args: { first name: 1 }, expect: { path: "$.json.\${key}", equals: 1 } }
  - { call: stock, save: { a: "$.json.tags[\${key}]" } }
  - { call: stock, expect: { path: $.text, includes: "\${empty}" } }
  - { call: job, expect: { path: $.json.error, exists: false } }
finally: [{ call: stock }]`)
  expect(verdictsOf(report)).toEqual(['same', 'failed', 'failed', 'failed', 'same'])
})

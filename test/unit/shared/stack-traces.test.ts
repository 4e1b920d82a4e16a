import { expect } from 'vitest'
import { withoutBox, withPlaces } from '@shared/source-places'
import { describeTrace, StackTraces } from '@shared/stack-traces'
import { test } from '../box'

function folded(text) {
  const traces = new StackTraces()
  const lines = ['Error: an earlier one', 'listening', ...text.trimEnd().split('\n'), 'next request']
  lines.forEach((line, at) => traces.take(at, line))
  return lines.flatMap((line, at) => {
    if (traces.isFolded(at)) return []
    return traces.of(at) ? describeTrace(traces.of(at)) : line
  })
}

const around = (title, text) => [
  'Error: an earlier one',
  'listening',
  `${title} · ${text.trimEnd().split('\n').length} lines`,
  'next request',
]

test.for([
  ['require("nope")', "Error: Cannot find module 'nope' · s.cjs:1"],
  ['throw new Error("outer", { cause: new TypeError("inner") })', 'Error: outer · s.cjs:1'],
  [
    '\nconsole.error("failed:", new RangeError(JSON.stringify([{ a: 1 }], null, 2)))',
    'failed: RangeError: [ · s.cjs:2',
  ],
])('what Node writes for %s is one trace', async ([source, title], { box }) => {
  const { stderr } = await box.spawn(process.execPath, [box.write('my app/s.cjs', source)]).done
  expect(folded(stderr)).toEqual(around(title, stderr))
})

const CHAINED = `Traceback (most recent call last):
  File "/app/a.py", line 3, in f
    {}["sku"]
KeyError: 'sku'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "/app/a.py", line 5, in f
  File "/app/.venv/lib/python3.12/site-packages/x.py", line 9, in g
shop.NoOrder: 订单`
const RICH = `    ╭─────── Traceback (most recent call last) ────────╮
    │ /home/someone/projects/a-long-name/src/shop/tool │
    │ s.py:6 in boom                                   │
    │ ❱  6 │   │   {}["sku"]                           │
    ╰──────────────────────────────────────────────────╯
    KeyError: 'sku'`
const SYNTAX = '  File "/app/b.py", line 1\n    def f(:\n          ^\nSyntaxError: invalid syntax'
const GO = 'panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/main.go:8 +0x25\nexit status 2'
const JAVA = `java.lang.IllegalStateException: no
\tat shop.Tools.run(Tools.java:12)
Caused by: java.io.IOException: disk
\t... 1 more`

test.for([
  ['shop.NoOrder: 订单 · a.py:5', CHAINED],
  ['SyntaxError: invalid syntax · b.py:1', SYNTAX],
  ["KeyError: 'sku' · tools.py:6", RICH],
  ['panic: boom · main.go:8', GO],
  ['java.lang.IllegalStateException: no · Tools.java:12', JAVA],
])('%s', ([title, text]) => expect(folded(text)).toEqual(around(title, text)))

test('Rich’s box is taken off, and a path that it broke is whole again', () => {
  expect(
    withoutBox(RICH)
      .split('\n')
      .map((line) => line.trim()),
  ).toEqual([
    'Traceback (most recent call last)',
    '/home/someone/projects/a-long-name/src/shop/tools.py:6 in boom',
    '❱  6 │   │   {}["sku"]',
    "KeyError: 'sku'",
  ])
})

test('prose is not folded', () => {
  const lines = [
    'Serving:',
    '  at http://localhost:3000/mcp',
    '  at most 3 tools (of 9)',
    '  at 12:30',
    '  at http://localhost:3000',
  ]
  expect(folded(lines.join('\n')).slice(2, -1)).toEqual(lines)
})

test.for([
  ['    at run (/my app (old)/a.js:3:9)', { file: '/my app (old)/a.js', line: 3, column: 9 }],
  ['    at async file:///C:/a%20b/c.mjs:1:2', { file: 'file:///C:/a%20b/c.mjs', line: 1, column: 2 }],
  ['   at Shop.Run() in C:\\src\\Shop.cs:line 7', { file: 'C:\\src\\Shop.cs', line: 7 }],
  ['  File "/项目/a b.py", line 4, in f', { file: '/项目/a b.py', line: 4 }],
  ['src/main.rs:2:5: oops', { file: 'src/main.rs', line: 2, column: 5 }],
  ['    at x (node:internal/modules/run:1:2)', undefined],
  ['GET http://example.py:8080/a.js at 12:30:01', undefined],
])('the place in %s', ([line, place]) => {
  const pieces = withPlaces(line)
  expect(pieces.map(({ text }) => text).join('')).toBe(line)
  expect(pieces.find((piece) => piece.place)?.place).toEqual(place)
})

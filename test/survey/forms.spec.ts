/** For five real servers: no tool's structure falls back to a JSON editor, and the checks find no error. */
import { shapeOf } from '@shared/form/shape'
import { elements, member, stringAt } from '@shared/json/text'
import { parseJson } from '@shared/json/value'
import { expect, test } from '../e2e/app'
import { fixture, nodeServer, official } from '../support'

const STRUCTURE = ['items', 'prefixItems', 'enum', 'const', 'anyOf', 'oneOf', '$ref']

function* fallbacksIn(schema, root, path) {
  const shape = shapeOf(schema, root)
  const hasStructure = STRUCTURE.some((key) => shape.keywords.has(key)) || shape.keywords.get('properties')?.size > 0
  if (shape.kind === 'json' && (shape.problem || hasStructure)) yield path.join('.')
  if (path.length > 8) return
  const inner = [
    ...(shape.properties ?? []),
    ...(shape.prefix ?? []).entries(),
    ...(shape.variants ?? []).map((variant) => [variant.label, variant.schema]),
    ...(shape.rest ? [['*', shape.rest]] : []),
  ]
  for (const [name, child] of inner) yield* fallbacksIn(child, root, [...path, name])
}

for (const server of [
  nodeServer('everything', official('everything')),
  nodeServer('filesystem', official('filesystem'), '.'),
  nodeServer('memory', official('memory')),
  nodeServer('playwright', process.env.PLAYWRIGHT_MCP, '--caps', 'vision,pdf,devtools'),
  { name: 'pydantic', transport: 'stdio', command: process.env.FASTMCP_PYTHON, args: [fixture('pydantic_server.py')] },
]) {
  test(server.name, async ({ app, box }) => {
    test.setTimeout(300_000)
    await app.open(server)
    const tools = elements(member((await box.cli(['list', '--json', '--server', server.name])).stdout, 'tools'))
    expect(tools.length).toBeGreaterThan(0)
    for (const tool of tools) {
      const [name, schema] = [stringAt(tool, 'name'), parseJson(member(tool, 'inputSchema'))]
      expect.soft([...fallbacksIn(schema, schema, [name])]).toEqual([])
      await app.choose(name)
      await app.menu('Form actions', 'Fill with a sample')
      for (const field of schema.get('properties')?.keys() ?? [])
        await expect(app.page.locator('.field-label', { hasText: field }).first()).toBeVisible()
    }
    const { findings } = JSON.parse((await box.cli(['check', '--json', '--server', server.name])).stdout)
    expect.soft(findings.filter(({ severity }) => severity === 'error')).toEqual([])
    for (const { severity, rule, message } of findings) console.log(`    ${severity} ${rule}: ${message}`)
    await app.shot(`survey-${server.name}`)
    console.log(`    ${tools.length} tools`)
  })
}

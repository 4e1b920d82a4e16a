/** What the real Python SDK writes when it is probed, through plain logging and through Rich. */
import { expect, test } from '../e2e/app'

const serverOn = (module) => `import sys
from ${module} import FastMCP
print("my own start-up line", file=sys.stderr)
mcp = FastMCP("harbour")
@mcp.tool()
def add(a: int, b: int) -> int:
    return a + b
mcp.run()
`

for (const module of ['fastmcp', 'mcp.server.fastmcp'])
  test(`the noise of ${module} is one line, and is not made twice`, async ({ app, box }) => {
    const args = [box.write('server.py', serverOn(module))]
    const command = process.env.FASTMCP_PYTHON
    const env = { FASTMCP_CHECK_FOR_UPDATES: 'off' }
    const stderrOfList = async (...flags) =>
      (await box.cli(['list', ...flags, '--', command, ...args], { env })).stderr.trimEnd().split('\n')
    const pinned = await stderrOfList('--protocol', '2025-11-25')
    const probed = await stderrOfList()
    expect(probed.filter((line) => line.startsWith('[folded]'))).toHaveLength(1)
    expect(probed).toHaveLength(pinned.length + 1)
    expect(await stderrOfList()).toHaveLength(pinned.length)

    await app.open({ name: 'harbour', transport: 'stdio', command, args, env })
    await app.tab('Logs')
    const logs = app.page.getByRole('log', { name: 'Log lines' })
    await logs.getByText('lines about the server/discover probe').click()
    await expect(app.page.getByText('probe output')).toBeVisible()
    await app.shot(`probe-${module}`)
  })

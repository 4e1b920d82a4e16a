/** Third-party servers in a folder of the test's own, where their files can be edited. */
import { cpSync, symlinkSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { nodeServer, official } from './support'

/** `edit` gives the tool `echo` another word than "Echo", and a statement to run first. */
export function editableEverything(box) {
  cpSync(dirname(dirname(official('everything'))), box.path('everything'), { recursive: true })
  symlinkSync(resolve('node_modules'), box.path('node_modules'), 'junction')
  const file = box.path('everything/dist/tools/echo.js')
  const original = box.read(file)
  const edit = (word, first = '') =>
    box.write(
      'everything/dist/tools/echo.js',
      original.replace('`Echo:', () => `\`${word}:`).replace('const validatedArgs', (rest) => first + rest),
    )
  const server = { ...nodeServer('everything', 'dist/index.js'), workspaceFolder: box.path('everything') }
  return { server: { ...server, watch: ['${workspaceFolder}/dist/**/*.js'] }, file, edit }
}

export function editableFastMcp(box, python) {
  const source = (word, first) => `from fastmcp import FastMCP

mcp = FastMCP("shop")


@mcp.tool
def echo(message: str) -> str:
    ${first}
    return f"${word}: {message}"


mcp.run(show_banner=False)
`
  const edit = (word, first = 'pass') => box.write('shop/server.py', source(word, first))
  const server = { name: 'shop', transport: 'stdio', command: python, args: ['server.py'], cwd: box.path('shop') }
  return { server: { ...server, watch: ['**/*.py'] }, file: edit('Echo'), edit }
}

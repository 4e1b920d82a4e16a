import { resolve } from 'node:path'
import { expect, test } from '../e2e/app'
import { recordAndReplay } from '../e2e/installed'

for (const [source, wirescope] of Object.entries(JSON.parse(process.env.INSTALLED))) {
  test(`installed from ${source}, wirescope opens the window and replays a session`, async ({ app }) => {
    app.box.env.XDG_CACHE_HOME = process.env.INSTALLED_CACHE
    await recordAndReplay(app, wirescope)
  })

  test(`installed from ${source}, the library imports with its types`, async ({ box }) => {
    const prefix = resolve(wirescope, '../../..')
    const program = `import { connect } from 'wirescope'
      const server = await connect({ command: 'wirescope', args: ['example', 'repo-analyzer'] })
      const call = await server.call('analyze_codebase', { path: '.' })
      // @ts-expect-error It is a number, so the types are not \`any\`.
      const ms: string = call.ms
      console.log(call.outcome, typeof ms)
      await server.close()`
    await box.spawn('ln', ['-s', `${prefix}/node_modules`]).done
    const tsc = [
      resolve('node_modules/typescript/bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      box.write('use.mts', program),
    ]
    expect(await box.spawn(process.execPath, tsc).done).toMatchObject({ code: 0, stdout: '' })
    expect((await box.spawn(process.execPath, ['use.mjs']).done).stdout).toBe('ok number\n')
  })
}

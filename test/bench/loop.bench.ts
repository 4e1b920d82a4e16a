import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { editableEverything, editableFastMcp } from '../editable'
import { expect, test } from '../e2e/app'
import { Sandbox, until } from '../support'
import { medians, ratio } from './measure'

const SERVERS = {
  'server-everything': editableEverything,
  FastMCP: (box) => editableFastMcp(box, process.env.FASTMCP_PYTHON),
}

/** Each side has a copy of the server, and reads the same clock when it has the result. */
for (const [name, editable] of Object.entries(SERVERS)) {
  test(`from a save to the new result, on ${name}`, async ({ app, box }) => {
    const other = new Sandbox()
    box.cleanups.push(() => other.close())
    const [ours, theirs] = [editable(box), editable(other)]
    const { command, args, cwd, workspaceFolder } = theirs.server
    const words = [resolve('test/bench/rerun.mjs'), theirs.file, cwd ?? workspaceFolder, command, ...args]
    const bare = other.spawn(process.execPath, words)
    const page = await app.open(ours.server)
    await app.run('echo', { message: 'hi' })
    await app.field('Again on restart').check()
    await expect(app.result).toContainText('Echo: hi')
    await until(bare.stdout)

    let saves = 0
    const timeSave = async ({ edit }, whenShown) => {
      const word = `Save${++saves}`
      const shown = whenShown(word)
      await sleep(1500)
      const savedAt = Date.now()
      edit(word)
      return (await shown) - savedAt
    }
    const inWindow = (word) =>
      page.evaluate(
        (wanted) =>
          new Promise((done) => {
            const observer = new MutationObserver(() => {
              if (document.querySelector('[aria-label="What changed"] ins')?.textContent !== wanted) return
              observer.disconnect()
              requestAnimationFrame(() => setTimeout(() => done(Date.now())))
            })
            observer.observe(document.body, { subtree: true, childList: true, characterData: true })
          }),
        word,
      )
    const inScript = async (word) => Number(await until(() => new RegExp(`(\\d+) ${word}:`).exec(bare.stdout())?.[1]))
    const times = await medians(
      9,
      () => timeSave(ours, inWindow),
      () => timeSave(theirs, inScript),
    )
    ratio('until the result and what changed are painted', times[0], 'bare script', times[1], 2.5)
  })
}

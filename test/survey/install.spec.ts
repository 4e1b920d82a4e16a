import { test } from '../e2e/app'
import { recordAndReplay } from '../e2e/installed'

for (const [source, wirescope] of Object.entries(JSON.parse(process.env.INSTALLED))) {
  test(`installed from ${source}, wirescope opens the window and replays a session`, async ({ app }) => {
    app.box.env.XDG_CACHE_HOME = process.env.INSTALLED_CACHE
    await recordAndReplay(app, wirescope)
  })
}

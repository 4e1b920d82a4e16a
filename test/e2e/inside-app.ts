/** Reaches into the frame of the app that is running, which is no part of the window's page. */
import { expect } from './app'

export function insideApp(app) {
  const run = (code) =>
    app.electron.evaluate(({ webContents }, given) => {
      const newest = webContents
        .getAllWebContents()
        .filter((one) => one.getType() === 'webview')
        .sort((a, b) => b.id - a.id)[0]
      const answer = newest?.mainFrame.frames[0]?.executeJavaScript(given, true).catch(() => undefined)
      return Promise.race([answer, new Promise((resolve) => setTimeout(resolve, 1000))])
    }, code)
  const textOf = (selector) =>
    run(`document.querySelector(${JSON.stringify(selector)})?.innerText`).then((text) => text ?? '')
  return {
    run,
    shows: (selector, wanted) => expect.poll(() => textOf(selector)).toMatch(wanted),
    press: (selector) => run(`document.querySelector(${JSON.stringify(selector)}).click()`),
  }
}

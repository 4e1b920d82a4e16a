/** The page around an app. It has another origin than the app, and no power: it holds the frame and a queue. */

/** A flood is dropped past these, while the engine works through what came before. */
const MOST_QUEUED = { messages: 1000, characters: 32 * 1024 * 1024 }

export const wrapperPolicy = (origin: string): string =>
  `default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; frame-src ${origin}`

export const wrapperPage = (origin: string, allow: string): string => `<!doctype html>
<html lang="en"><title>App</title>
<style>
  html { height: 100%; background: light-dark(#fff, #15171b); scrollbar-width: thin }
  body { height: 100%; margin: 0 }
  iframe { display: block; width: 100%; height: 100%; margin: auto; border: 0; outline: 1px light-dark(#c2c8d0, #414854); outline-offset: -1px }
</style>
<iframe title="App" sandbox="allow-scripts allow-same-origin allow-forms" allow="${allow}"></iframe>
<script>
  const frame = document.querySelector('iframe')
  const queue = []
  let size = 0
  let dropped = 0
  let wake = () => {}
  function put(signal) {
    queue.push(signal)
    wake()
  }
  const note = (message) => put({ note: { kind: 'invalid', message } })
  addEventListener('message', ({ source, data }) => {
    if (source !== frame.contentWindow) return
    try {
      const message = queue.length < ${MOST_QUEUED.messages} && (JSON.stringify(data) ?? 'null')
      if (message) size += message.length
      if (message && size <= ${MOST_QUEUED.characters}) return put({ message })
      dropped++
      wake()
    } catch {
      note('The app posted something that JSON cannot hold.')
    }
  })
  const measure = () => put({ room: { width: document.body.clientWidth, height: innerHeight } })
  new ResizeObserver(measure).observe(document.body)
  frame.onload = () => put({ isLoaded: true })
  async function take() {
    frame.src ||= '${origin}/'
    if (queue.length + dropped === 0) await new Promise((resolve) => (wake = resolve))
    if (dropped > 0) note(dropped + ' messages of the app were dropped: they came too fast, or were too large.')
    size = 0
    dropped = 0
    return queue.splice(0)
  }
  const give = (text) => frame.contentWindow.postMessage(JSON.parse(text), '${origin}')
  function layOut({ theme, width, height, hasBorder }) {
    document.documentElement.style.colorScheme = theme
    frame.style.width = width ? width + 'px' : ''
    frame.style.height = height ? height + 'px' : ''
    frame.style.outlineStyle = hasBorder ? 'solid' : 'none'
  }
</script>`

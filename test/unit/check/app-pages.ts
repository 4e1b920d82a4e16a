/** Pieces of a page. `@` stands for the address of a host, which each test chooses. */

/** With the lists that must allow the address. */
export const LOADING = [
  ['<script src="https://@/a.js"></script>', 'resourceDomains'],
  ['<SCRIPT type=module SRC=https://@/a.js></SCRIPT>', 'resourceDomains'],
  ['<link rel="Stylesheet" href=" https://@/a.css">', 'resourceDomains'],
  ['<link rel="modulepreload" href="https://@/a.js">', 'resourceDomains'],
  ['<link rel="preload" as="fetch" crossorigin href="https://@/a.json">', 'connectDomains'],
  ['<img alt="a > b" src="https&#58;//@/a.png">', 'resourceDomains'],
  ['<img srcset="https://@/w_1,h_2/a.png 1x">', 'resourceDomains'],
  ['<picture><source srcset="https://@/a.avif"><img></picture>', 'resourceDomains'],
  ['<video src="https://@/a.mp4"></video>', 'resourceDomains'],
  ['<video poster="https://@/a.png"></video>', 'resourceDomains'],
  ['<audio><source src="https://@/a.ogg"></audio>', 'resourceDomains'],
  ['<input type="image" src="https://@/a.png">', 'resourceDomains'],
  ['<svg><image xlink:href="https://@/a.png"/></svg>', 'resourceDomains'],
  ['<iframe src="https://@/embed"></iframe>', 'frameDomains'],
  [`<iframe srcdoc="<img src='https://@/a.png'>"></iframe>`, 'resourceDomains'],
  ['<style>@import /* a */ "https://@/a.css";</style>', 'resourceDomains'],
  ['<style>@import url(https://@/a.css?family=A:wght@400;700);</style>', 'resourceDomains'],
  [
    `<style>@font-face{font-family:f;src:URL( 'https://@/a.woff2' )}</style><p style="font-family:f">a</p>`,
    'resourceDomains',
  ],
  [`<p style="background:image-set('https://@/a.png' 1x)">a</p>`, 'resourceDomains'],
  [
    '<script type="importmap">{"imports":{"a":"https://@/a.js"}}</script><script type=module>import "a"</script>',
    'resourceDomains',
  ],
  ['<script type="module">import{a}from"https://@/a.js"</script>', 'resourceDomains'],
  ['<script type="module">export * from "https://@/a.js"</script>', 'resourceDomains'],
  ['<script>import(`https://@/a.js`)</script>', 'resourceDomains'],
  [`<script>/["']/.test(''); window.fetch("https://@/a?b=" + Date.now())</script>`, 'connectDomains'],
  ['<script>const API = "https://@"; fetch(`${API}/a/${Date.now()}`)</script>', 'connectDomains'],
  ['<script>fetch(new Request("https://@/a"))</script>', 'connectDomains'],
  ['<script>new WebSocket("wss://@/a")</script>', 'connectDomains'],
  ['<script>new EventSource("https://@/a")</script>', 'connectDomains'],
  ['<script>navigator.sendBeacon("https://@/a")</script>', 'connectDomains'],
  ['<script>{ const x = new XMLHttpRequest(); x.open("GET", "https://@/a"); x.send() }</script>', 'connectDomains'],
  [`<svg onload="fetch('https://@/a')"></svg>`, 'connectDomains'],
]

export const MENTIONING = [
  '<a href="https://@/">https://@/</a><form action="https://@/"></form>',
  '<svg xmlns="http://@/2000/svg"><a href="https://@/"/></svg>',
  '<!-- <script src="https://@/a.js"></script> -->',
  '<textarea><img src="https://@/a.png"></textarea><noscript><img src="https://@/a.png"></noscript>',
  '<template><img src="https://@/a.png"></template><img data-src="https://@/a.png">',
  '<link rel="canonical" href="https://@/"><meta property="og:image" content="https://@/a.png">',
  '<script nomodule src="https://@/a.js"></script>',
  '<script type="application/json">{"a":"fetch(\'https://@/\')"}</script>',
  '<script>// fetch("https://@/a")\n/* import("https://@/a.js") */</script>',
  '<script>console.log(`fetch("https://@/a")`, \'<img src="https://@/a.png">\', "See https://@/errors")</script>',
  '<script>({ fetch() {} }).fetch("https://@/a"); (class { a() { window.open("https://@/", "_blank") } })</script>',
  '<script>{ const at = "https://@/"; const get = (at) => fetch(at) }</script>',
  '<style>/* url(https://@/a.png) */ p::after{content:"url(https://@/a.png)"}</style>',
  '<style>@namespace url(http://@/1999/xhtml); a[href^="https://@"]{color:red}</style>',
  `<style>p{background:url("data:image/svg+xml,<svg xmlns='http://@/2000/svg' fill='url(https://@/a)'/>")}</style>`,
]

export const atHost = (piece, host) => piece.replaceAll(/(?<=\/\/)@/g, host)

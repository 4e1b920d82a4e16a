// Makes a deb of the app's folder, with Debian's own dpkg-deb.
import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

const { name, version, author, description } = JSON.parse(readFileSync('package.json', 'utf8'))
const HOME = '/opt/Wirescope'

const control = (architecture, kilobytes) => `Package: ${name}
Version: ${version}
Architecture: ${architecture}
Maintainer: ${author}
Installed-Size: ${kilobytes}
Depends: libgtk-3-0t64 | libgtk-3-0, libnss3, libgbm1, libasound2t64 | libasound2
Recommends: xdg-utils, bubblewrap
Section: devel
Priority: optional
Description: inspector and debugger for MCP servers
 ${description}
`

const DESKTOP_ENTRY = `[Desktop Entry]
Type=Application
Name=Wirescope
Comment=Inspector and debugger for MCP servers
Exec=${HOME}/wirescope-app %F
Icon=wirescope
Categories=Development;
StartupWMClass=Wirescope
`

export function makeDeb(appFolder, outputFolder) {
  const root = mkdtempSync(join(tmpdir(), 'wirescope-deb-'))
  const place = (path) => {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    return join(root, path)
  }
  const outputOf = (command, ...args) => execFileSync(command, args, { encoding: 'utf8' })
  try {
    cpSync(appFolder, place(HOME), { recursive: true })
    cpSync('assets/icon.svg', place('usr/share/icons/hicolor/scalable/apps/wirescope.svg'))
    cpSync('LICENSE', place('usr/share/doc/wirescope/copyright'))
    symlinkSync(`${HOME}/resources/bin/wirescope`, place('usr/bin/wirescope'))
    writeFileSync(place('usr/share/applications/wirescope.desktop'), DESKTOP_ENTRY)
    for (const [shell, path] of [
      ['bash', 'usr/share/bash-completion/completions/wirescope'],
      ['fish', 'usr/share/fish/vendor_completions.d/wirescope.fish'],
    ])
      writeFileSync(place(path), outputOf(process.execPath, 'out/main/cli.cjs', 'completion', shell))
    const architecture = outputOf('dpkg', '--print-architecture').trim()
    writeFileSync(place('DEBIAN/control'), control(architecture, parseInt(outputOf('du', '-sk', root))))
    outputOf('chmod', '-R', 'u=rwX,go=rX', root)
    // Where the system gives no user namespaces, as Ubuntu 24.04 does not, Chromium's sandbox starts through this.
    chmodSync(place(`${HOME}/chrome-sandbox`), 0o4755)
    const deb = join(outputFolder, `${name}_${version}_${architecture}.deb`)
    outputOf('dpkg-deb', '--root-owner-group', '-Zxz', '-z1', '--build', root, deb)
    return deb
  } finally {
    rmSync(root, { recursive: true, force: true })
  }
}

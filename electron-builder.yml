appId: dev.wirescope.app
productName: Wirescope
copyright: The Wirescope authors
artifactName: ${name}-${version}-${os}-${arch}.${ext}
directories:
  buildResources: assets
  output: dist
# Everything is bundled into out/, but for the native modules.
files:
  - out/main
  - out/preload
  - out/renderer
  - out/THIRD-PARTY-NOTICES.txt
  - assets/icon-128.png
  - LICENSE
  - '!**/.built'
  # Only Windows loads koffi.
  - '!node_modules/@koromix/koffi-{linux,darwin}-*{,/**}'
  - '!node_modules/koffi/{doc,lib,vendor,src/koffi/src}{,/**}'
asarUnpack: ['**/*.node']
npmRebuild: false
beforePack: scripts/before-pack.mjs
electronLanguages: [en-US, en]
extraResources:
  - { from: assets/bin, to: bin }
  - { from: out/THIRD-PARTY-NOTICES.txt, to: THIRD-PARTY-NOTICES.txt }
electronFuses:
  # The command line, taps and the watchdog run on the app's own Node.
  runAsNode: true
  # This one also governs NODE_EXTRA_CA_CERTS, which a company's proxy needs.
  enableNodeOptionsEnvironmentVariable: true
  # The page and its workers load from file:. Apps have a scheme of their own.
  grantFileProtocolExtraPrivileges: true
  # No cookie is stored, and on macOS this would ask for the keychain at each start.
  enableCookieEncryption: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
publish: null

# Wirescope is offered under "Open with" for .jsonl, and is not made the default for a format that others use.
linux:
  # scripts/deb.mjs makes the deb. There is no AppImage, whose launcher switches the sandbox off when it cannot start.
  target: [dir]
  executableName: wirescope-app
mac:
  target: [dmg]
  category: public.app-category.developer-tools
  # Signed ad hoc, since Apple silicon calls an unsigned app damaged. Only notarization needs the hardened runtime.
  identity: '-'
  hardenedRuntime: false
  minimumSystemVersion: '13.0'
  fileAssociations:
    - { ext: jsonl, name: Wirescope session, role: Viewer, rank: Alternate }
win:
  target: [nsis]
nsis:
  oneClick: false
  include: assets/installer.nsh

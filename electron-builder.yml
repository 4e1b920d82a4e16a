appId: dev.wirescope.app
productName: Wirescope
copyright: The Wirescope authors
directories:
  buildResources: assets
  output: dist
# Everything is bundled into out/, but for the keychain's native module.
files:
  - out/main
  - out/preload
  - out/renderer
  - assets/icon-128.png
  - LICENSE
  - '!**/.built'
asarUnpack: ['**/*.node']
npmRebuild: false
electronLanguages: [en-US, en]
extraResources:
  - { from: assets/bin, to: bin }
# Offered under "Open with". Wirescope does not make itself the default for a format that others use.
fileAssociations:
  - { ext: jsonl, name: Wirescope session, mimeType: application/jsonl, role: Viewer, rank: Alternate }
publish: null

linux:
  target: [AppImage, deb]
  executableName: wirescope-app
  category: Development
  maintainer: The Wirescope authors
  synopsis: Inspector and debugger for MCP servers
mac:
  target: [dmg]
  category: public.app-category.developer-tools
win:
  target: [nsis]
nsis:
  oneClick: false

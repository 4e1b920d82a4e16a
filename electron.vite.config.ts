import { execFileSync } from 'node:child_process'
import { chmodSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { thirdPartyNotices } from './scripts/notices.mjs'

const alias = {
  '@shared': resolve('shared'),
  // The package's default entry is UMD, whose relative requires a bundler cannot follow.
  'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
}

/** Monaco's JSON support imports every editor feature, and too late for their services. `ui/monaco.ts` picks ours. */
const onlyChosenFeatures = {
  name: 'monaco-chosen-features',
  transform: (code: string, id: string): string | undefined =>
    id.endsWith('/vs/internal/common/workers.js') ? code.replace(/^import '.*';$/gm, '') : undefined,
}

/** The tokenizer's table is a literal of 200,000 items, which Node reads faster as JSON than as code. */
const tokenTableAsJson = {
  name: 'token-table-as-json',
  transform: async (_code: string, id: string): Promise<string | undefined> => {
    if (!id.endsWith('/bpeRanks/o200k_base.js')) return undefined
    const { default: table } = await import(pathToFileURL(id).href)
    return `export default JSON.parse(${JSON.stringify(JSON.stringify(table))})`
  },
}

/** The library is one CommonJS file, which Node also imports by name, so its types are marked as CommonJS too. */
const libraryTypes = {
  name: 'library-types',
  closeBundle: (): void => {
    execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json'], {
      stdio: 'inherit',
    })
    writeFileSync('out/types/package.json', '{ "type": "commonjs" }\n')
  },
}

export default defineConfig({
  main: {
    resolve: { alias },
    plugins: [
      { name: 'executable-cli', closeBundle: () => chmodSync('out/main/cli.cjs', 0o755) },
      libraryTypes,
      tokenTableAsJson,
      thirdPartyNotices(),
    ],
    build: {
      // The command line shares these chunks, and runs on plain Node.
      target: 'node20.19',
      externalizeDeps: false,
      rolldownOptions: {
        // A native module cannot be bundled.
        external: ['@napi-rs/keyring'],
        // Node loads CommonJS much faster than ES modules, and each command pays for its loading.
        output: {
          format: 'cjs',
          entryFileNames: '[name].cjs',
          chunkFileNames: 'chunks/[name]-[hash].cjs',
          minify: { mangle: false, compress: false },
          // Each file costs a millisecond to find, so all that a call from the command line needs is one. A group takes
          // in what its modules import. The first two keep the app's start from having to load the third.
          codeSplitting: {
            groups: [
              { name: 'paths', test: /util[\\/]paths\.ts$/ },
              {
                name: 'basics',
                test: /shared[\\/](?:format|lists|meta|revisions|server|json[\\/]value)\.ts$|secrets[\\/]mask\.ts$/,
              },
              { name: 'client', test: /main[\\/]cli[\\/]request\.ts$/ },
            ],
          },
        },
        input: {
          app: 'main/app/index.ts',
          engine: 'main/app/engine.ts',
          cli: 'main/cli/index.ts',
          api: 'main/api/index.ts',
          vitest: 'main/api/vitest.ts',
          viewer: 'main/workspace/viewer/thread.ts',
          validator: 'main/schema/validate-thread.ts',
          otlp: 'main/export/otlp/thread.ts',
          watchdog: 'main/transport/watchdog.ts',
          yaml: 'main/logs/yaml.ts',
          'app-page': 'main/check/app-page/read.ts',
          electron: 'main/cli/electron-binary.ts',
        },
      },
    },
  },
  preload: {
    resolve: { alias },
    build: {
      externalizeDeps: false,
      // A sandboxed preload cannot be an ES module.
      rolldownOptions: { input: { preload: 'main/app/preload.ts' }, output: { format: 'cjs' } },
    },
  },
  renderer: {
    root: 'renderer',
    resolve: { alias },
    plugins: [react(), onlyChosenFeatures, thirdPartyNotices()],
    worker: { format: 'es', plugins: () => [thirdPartyNotices()] },
    build: {
      minify: true,
      // The CSP allows no data: fonts.
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 4096,
      rolldownOptions: { input: 'renderer/index.html' },
    },
  },
})

import { availableParallelism } from 'node:os'
import { resolve } from 'node:path'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  resolve: { alias: { '@shared': resolve('shared'), '@main': resolve('main') } },
  test: {
    projects: ['unit', 'conformance'].map((name) => ({
      extends: true,
      test: { name, include: [`test/${name}/**/*.test.ts`] },
    })),
    testNamePattern: process.env.SURVEY ? undefined : /^(?!.*@survey)/,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Much of the time goes to waiting for other processes, so even two cores have room for two files.
    maxWorkers: Math.max(2, availableParallelism() - 1),
  },
})

import { defineConfig } from '@playwright/test'

export default defineConfig({
  testMatch: '*.bench.ts',
  outputDir: '../../test-results',
  timeout: 900_000,
  expect: { timeout: 120_000 },
  workers: 1,
  reporter: 'list',
})

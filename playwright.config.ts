import { defineConfig } from '@playwright/test'

export default defineConfig({
  testDir: 'test/e2e',
  grepInvert: process.env.SURVEY ? undefined : /@survey/,
  timeout: 120_000,
  expect: { timeout: Number(process.env.PATIENCE_MS ?? 30_000) },
  // One display, and so one keyboard and clipboard.
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
})

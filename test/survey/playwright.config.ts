import { defineConfig } from '@playwright/test'

// A Python server takes seconds to start.
export default defineConfig({
  timeout: 120_000,
  expect: { timeout: 30_000 },
})

import { test as base } from 'vitest'
import { Sandbox } from '../support'

export const test = base.extend({
  box: async ({}, use) => {
    const box = new Sandbox()
    await use(box)
    await box.close()
  },
})

/** The words after a command that make a Node script its target. */
export const onNode = (...args) => ['--', process.execPath, ...args]

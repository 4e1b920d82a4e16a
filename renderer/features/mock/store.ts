import { create } from 'zustand'
import type { Mock } from '@shared/ipc/replay'
import { call, loadFromEngine, on } from '../../bridge'

export const useMocks = create<Mock[]>(() => [])

const setMocks = (mocks: Mock[]): void => useMocks.setState(mocks, true)

on('mocks.changed', setMocks)
loadFromEngine(() => call('mocks.list').then(setMocks))

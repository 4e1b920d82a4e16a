import module from 'node:module'

/** From 22.8, Node can keep what it compiles, so that whatever is loaded after this starts sooner the next time. */
export const cacheCompiledCode = (): void => void (module as { enableCompileCache?(): unknown }).enableCompileCache?.()

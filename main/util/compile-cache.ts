import module from 'node:module'

/** From 22.8, Node can keep what it compiles, so that whatever is loaded after this starts sooner the next time. */
export function cacheCompiledCode(): void {
  const newerModule = module as { enableCompileCache?(): unknown }
  newerModule.enableCompileCache?.()
}

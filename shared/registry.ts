export const OFFICIAL_REGISTRY = 'https://registry.modelcontextprotocol.io'

export interface RegistryServer {
  name: string
  title?: string
  description?: string
  version?: string
  /** The status is set only when the server is deprecated or deleted. */
  status?: string
  /** The server's `server.json`. */
  json: string
}

export interface RegistryPage {
  servers: RegistryServer[]
  nextCursor?: string
}

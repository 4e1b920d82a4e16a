// npm installs the keychain's native module for one system alone. An app with another's would find no keychain.
import { readdirSync } from 'node:fs'
import { Arch } from 'electron-builder'

export default function requireKeychainModule({ electronPlatformName: platform, arch }) {
  const wanted = `keyring-${platform}-${Arch[arch]}`
  if (!readdirSync('node_modules/@napi-rs').some((name) => name.startsWith(wanted)))
    throw new Error(`@napi-rs/${wanted} is not installed. Build for ${platform} ${Arch[arch]} on such a machine.`)
}

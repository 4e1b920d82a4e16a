// Container images for the survey, made from this machine's own Node, so that no registry of images is needed.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const outputOf = (command, ...args) => execFileSync(command, args, { encoding: 'utf8' })

/** Node, npm and a shell, with their libraries and the user `node`. */
function makeRoot(root) {
  const copy = (path, to = path) => cpSync(path, join(root, to), { recursive: true, dereference: true })
  const programs = { '/usr/local/bin/node': process.execPath, '/bin/sh': '/bin/sh', '/usr/bin/env': '/usr/bin/env' }
  const libraries = outputOf('ldd', ...Object.values(programs)).match(/\/\S+\.so\S*/g)
  const libc = dirname(libraries.find((path) => path.includes('libc.so')))
  for (const [to, path] of Object.entries(programs)) copy(path, to)
  for (const path of [...libraries, ...['librt.so.1', 'libutil.so.1'].map((name) => join(libc, name))]) copy(path)
  copy(join(realpathSync(outputOf('sh', '-c', 'command -v npm').trim()), '../..'), '/usr/local/lib/npm')
  symlinkSync('../lib/npm/bin/npm-cli.js', join(root, 'usr/local/bin/npm'))
  for (const folder of ['etc', 'tmp', 'root']) mkdirSync(join(root, folder), { recursive: true })
  writeFileSync(join(root, 'etc/passwd'), 'root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/:/bin/sh\n')
  writeFileSync(join(root, 'etc/group'), 'root:x:0:\nnode:x:1000:\n')
}

/** Makes `localhost/base`, and from the Dockerfile `localhost/examples`. Gives the variables that lead Podman to them. */
export function buildImages(work) {
  const env = { CONTAINERS_CONF: join(work, 'containers.conf'), CONTAINERS_STORAGE_CONF: join(work, 'storage.conf') }
  writeFileSync(
    env.CONTAINERS_CONF,
    `[containers]\ndefault_ulimits=["nofile=1024:1024","nproc=1024:1024"]\n[engine]\nruntime="runc"\ntmp_dir="${work}/state"\n`,
  )
  writeFileSync(
    env.CONTAINERS_STORAGE_CONF,
    `[storage]\ndriver="vfs"\ngraphroot="${work}/images"\nrunroot="${work}/run"\n`,
  )
  const podman = (...args) => execFileSync('podman', args, { env: { ...process.env, ...env }, stdio: 'inherit' })
  makeRoot(join(work, 'root'))
  outputOf('tar', '-cf', join(work, 'root.tar'), '-C', join(work, 'root'), '.')
  podman('import', '-q', '--change', 'ENV PATH=/usr/local/bin:/usr/bin:/bin', join(work, 'root.tar'), 'localhost/base')

  // npm in the build goes to the registry that this machine's npm goes to, and trusts what it trusts.
  const setting = (name) => outputOf('npm', 'config', 'get', name).trim()
  const bundle = [setting('cafile'), process.env.NODE_EXTRA_CA_CERTS].find((path) => path && existsSync(path))
  writeFileSync(join(work, 'npmrc'), `registry=${setting('registry')}\n${bundle ? 'cafile=/root/ca.pem\n' : ''}`)
  const mounts = ['-v', `${work}/npmrc:/root/.npmrc:ro`, ...(bundle ? ['-v', `${bundle}:/root/ca.pem:ro`] : [])]
  podman(
    'build',
    '-q',
    '--layers=false',
    '--network=host',
    ...mounts,
    '--build-arg=BASE=localhost/base',
    '-t',
    'localhost/examples',
    '.',
  )
  return env
}

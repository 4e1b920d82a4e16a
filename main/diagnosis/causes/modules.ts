/** The server's code is there, and something that it loads is missing or does not fit. */
import { asSentence, type Cause, type Explanation } from '../cause'
import type { FatalError } from '../fatal-error'
import { argumentsOf, baseName, commandOf, errorRow, matchIn, programOf } from '../process'
import type { Signs } from '../signs'

/** Where the name that is imported is not the name that is installed. */
const PYTHON_PACKAGES = new Map([
  ['dotenv', 'python-dotenv'],
  ['yaml', 'pyyaml'],
  ['PIL', 'pillow'],
  ['bs4', 'beautifulsoup4'],
  ['cv2', 'opencv-python'],
  ['sklearn', 'scikit-learn'],
  ['fitz', 'pymupdf'],
  ['jwt', 'pyjwt'],
  ['win32api', 'pywin32'],
  ['pywintypes', 'pywin32'],
])
/** Python names the first part of a path that it cannot find, so the package before that part is installed. */
const PART_MISSING = /No module named '([\w.]{1,200})\.\w{1,200}'(?!\)|;)/
const OTHER_VERSION = [
  /cannot import name '\w{1,200}' from '([\w.]{1,200})'(?! \(most likely)/,
  PART_MISSING,
  /module '(mcp[\w.]{0,200}|fastmcp[\w.]{0,200})' has no attribute/,
  /\b(FastMCP|MCPServer|Server)(?:\.\w{1,80})?\(\) (?:got an unexpected keyword|no longer accepts)/,
  /'(FastMCP|MCPServer|Server)' object has no attribute/,
  /The requested module '([^'./][^']{0,200})' does not provide an export/,
  /Package subpath '[^']{1,200}' is not defined by "exports" in .{0,500}node_modules[\\/](.{1,200})[\\/]package\.json/,
  /(?:NoSuchMethodError|NoSuchFieldError|MissingMethodException): (?:Method not found: )?'?(?:\S{1,200} )?([\w.$]{1,300})/,
]

function nodeModule({ messages }: FatalError): Explanation | undefined {
  const { name, line } = matchIn(messages, /Cannot find (?:module|package) ['"]([^'"]{1,500})['"]/) ?? {}
  if (name === undefined || line === undefined || matchIn(messages, /[\\/]_npx[\\/]/)) return undefined
  const importer = matchIn(messages, / imported from (.{1,500})/, /^- (.{1,500})/)?.name
  const isFile = /^(?:[./]|[A-Za-z]:)/.test(name)
  // With no importer it is the script itself, which the rows about paths explain.
  if (isFile && importer === undefined && !name.startsWith('.')) return undefined
  const evidence = [importer && !line.includes(importer) && `It is loaded by ${importer}`]
  const meant = matchIn(messages, /^Did you mean to import "?([^"]{1,500}?)"?\?$/)?.name
  if (meant !== undefined || (isFile && line.includes('imported from') && !/\.\w{1,4}$/.test(name)))
    return {
      cause: `Node cannot find the module ${name}, because an ES module's import needs the file's extension.`,
      fix: `Import ${meant === undefined ? 'it with .js at the end' : `"${meant}"`}, also in TypeScript.`,
    }
  if (isFile)
    return {
      cause: `Node cannot find the module ${name}, which the server loads.`,
      fix: name.includes('node_modules')
        ? 'Delete node_modules, and run npm install. If it is still missing, this version of the package does not have it.'
        : 'Correct that import, or build the server again so that the file is there.',
      evidence,
    }
  const installed = name.split('/', name.startsWith('@') ? 2 : 1).join('/')
  return {
    cause: `Node cannot find the ${installed === name ? 'package' : 'module'} ${name}, which the server loads.`,
    fix: `Run "npm install" in the server's folder. If its package.json does not list it, run "npm install ${installed}".`,
    evidence,
  }
}

function pythonModule({ messages }: FatalError, signs: Signs): Explanation | undefined {
  const name = matchIn(messages, /No module named '?([\w.]{1,200})/)?.name
  if (name === undefined) return undefined
  const { name: program, args } = programOf(signs)
  const python = program.startsWith('python') ? commandOf(signs) : undefined
  const cause = `Python cannot find the module ${name}${python ? `: ${python} does not have it` : ''}.`
  const environment = signs.files?.present.find((path) => /venv[\\/](?:bin|Scripts)[\\/]python/.test(path))
  const installed = PYTHON_PACKAGES.get(name) ?? name
  const isOwnPackage = /^(?:src|app|server)$/.test(name) || matchIn(messages, /finding module specification/)
  if (python && environment && environment !== python)
    return {
      cause,
      fix: `Make the project's own Python the command: ${environment}. If that lacks it too, install it there.`,
    }
  if (isOwnPackage || args[args.indexOf('-m') + 1] === name)
    return {
      cause,
      fix: 'Install the server for that Python, or set PYTHONPATH in its env to the folder that holds the module.',
    }
  if (program === 'uvx') return { cause, fix: `Put "--with" and "${installed}" before the package's name.` }
  if (program === 'uv')
    return {
      cause,
      fix: `Run "uv add ${installed}" in the project, and give uv the project's full path with --directory.`,
    }
  return {
    cause,
    fix: `Make the command the full path of the Python that has it, as in .venv/bin/python. Or run "${python ?? 'python'} -m pip install ${installed}".`,
  }
}

function classOrAssembly({ messages }: FatalError): Explanation | undefined {
  const assembly = matchIn(messages, /Could not load file or assembly '([^',]{1,300})/)?.name
  if (assembly)
    return {
      cause: `.NET cannot load the assembly ${assembly}.`,
      fix: 'Run dotnet publish, and start the server from that folder, with all its files beside it.',
    }
  const jar = matchIn(messages, /no main manifest attribute, in (.{1,500})/)?.name
  const name = matchIn(messages, /(?:ClassNotFoundException|NoClassDefFoundError): ([\w.$/]{1,300})$/)?.name
  if (!jar && !name) return undefined
  return {
    cause: jar ? `${jar} names no main class.` : `Java cannot find the class ${name}.`,
    fix: 'Run a jar that holds its dependencies and names its main class, or give -cp the full path of every jar.',
  }
}

export const MODULE_CAUSES: Cause[] = [
  errorRow('native-code-mismatch', ({ messages }) => {
    const built = matchIn(messages, /using NODE_MODULE_VERSION (\d+)\. /, /NODE_MODULE_VERSION (\d+)/)
    const file = matchIn(messages, /([\w.-]{1,200}\.(?:node|so|dylib|pyd))\b/)?.name
    const subject = file ? `The native module ${file}` : 'The server’s native code'
    if (built)
      return {
        cause: `${subject} was built for another version of Node than the one that runs it.`,
        fix: 'Run "npm rebuild" with the Node that the host uses, or make the command the full path of the Node that installed it.',
        evidence: [built.line],
      }
    const libc = matchIn(messages, /version `((?:GLIBC|GLIBCXX|CXXABI)_[\d.]{1,20})' not found/)
    if (libc)
      return {
        cause: `${subject} needs ${libc.name}, which is newer than this system's C library.`,
        fix: 'Build it on this system, or run it on a newer one or in a container.',
      }
    const foreign = matchIn(
      messages,
      /incompatible architecture|wrong ELF class|invalid ELF header|not a valid Win32 application|[Ee]xec format error|Bad CPU type|cannot execute binary file|for another platform|Could not locate the bindings file|Cannot find native binding/,
    )
    return (
      foreign && {
        cause: `${subject} was not built for this processor or operating system.`,
        fix: 'Install or build it again on this machine. Do not copy node_modules or a virtual environment from another.',
        evidence: [foreign.line],
      }
    )
  }),
  errorRow('missing-library', ({ messages }) => {
    const found = matchIn(
      messages,
      /([^\s:]{1,300}): cannot open shared object file/,
      /Library not loaded: (\S{1,300})/,
      /Error loading shared library ([^\s:]{1,300})/,
      /DLL load failed while importing (\w{1,200})/,
      /Unable to load (?:shared library|DLL) '([^']{1,300})'/,
      /UnsatisfiedLinkError: no (\S{1,200}) in/,
    )
    return (
      found && {
        cause: `The shared library ${found.line.includes('while importing') ? 'behind ' : ''}${found.name} cannot be loaded.`,
        fix: 'Install the package that has it. If it works in a terminal, copy LD_LIBRARY_PATH (on Windows, PATH) to the server’s env.',
      }
    )
  }),
  errorRow('module-shadowed', ({ messages }, signs) => {
    const name = matchIn(
      messages,
      /; '(\w{1,200})' is not a package/,
      /partially initialized module '(\w{1,200})'/,
    )?.name
    const isScript = argumentsOf(signs).some((arg) => baseName(arg) === `${name}.py`)
    if (name === undefined || !(isScript || matchIn(messages, /is not a package/))) return undefined
    return {
      cause: `A file named ${name}.py hides the Python package ${name}.`,
      fix: `Give ${name}.py another name.`,
    }
  }),
  errorRow('package-version-mismatch', ({ messages }) => {
    const found = matchIn(messages, ...OTHER_VERSION)
    if (!found || found.name.startsWith('node:')) return undefined
    const isSdk = /^(?:FastMCP|MCPServer|Server|mcp\b|fastmcp\b|@modelcontextprotocol)/.test(found.name)
    return {
      cause: `The server was written for another version of ${isSdk ? 'the MCP SDK' : found.name} than the one installed: ${asSentence(found.line)}`,
      fix: 'Update the server, or pin that package to the version it was written for (with uvx, by --with "NAME<VERSION").',
      // The server's own module, or a slip of the pen, gives the same error.
      isGuess: !isSdk,
    }
  }),
  errorRow('missing-module', (error, signs) => {
    const isPart = matchIn(error.messages, PART_MISSING)
    return nodeModule(error) ?? (isPart ? undefined : pythonModule(error, signs)) ?? classOrAssembly(error)
  }),
  errorRow(
    'relative-import',
    ({ messages }) =>
      matchIn(messages, /attempted relative import with no known parent/) && {
        cause: 'A file of a Python package is run as a script, so its relative imports fail.',
        fix: 'Run it as a module (-m package.module), with the package installed or its parent folder in PYTHONPATH.',
      },
  ),
]

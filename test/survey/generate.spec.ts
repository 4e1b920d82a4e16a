/**
 * What generated inputs find on the official servers. Only tools that are harmless in a scratch folder are called: none
 * that fetches a URL, prints the environment, or runs for as long as it is told to.
 */
import { elements, member } from '@shared/json/text'
import { compactJson } from '@shared/json/format'
import { expect, test } from '../e2e/app'
import { official } from '../support'

const RUNS = {
  everything: [
    [
      [
        'echo',
        'get-sum',
        'get-annotated-message',
        'get-resource-links',
        'get-resource-reference',
        'get-structured-content',
        'get-tiny-image',
      ],
    ],
  ],
  filesystem: [
    [['read_file', 'read_text_file', 'read_media_file', 'get_file_info'], { path: 'a.txt' }],
    [['read_multiple_files'], { paths: ['a.txt'] }],
    [
      ['list_directory', 'list_directory_with_sizes', 'directory_tree', 'search_files', 'list_allowed_directories'],
      { path: 'folder' },
    ],
    [['edit_file'], { path: 'a.txt', edits: [{ oldText: '', newText: 'a' }] }],
    [['write_file'], { path: 'new.txt' }],
    [['create_directory'], { path: 'folder/new' }],
  ],
  memory: [
    [['create_entities', 'create_relations', 'search_nodes', 'open_nodes', 'read_graph']],
    [['add_observations'], { observations: [{ entityName: 'kept', contents: ['a'] }] }],
    [['delete_observations', 'delete_relations', 'delete_entities']],
  ],
}

for (const [name, runs] of Object.entries(RUNS))
  test(`generated inputs on ${name}`, async ({ box }) => {
    test.setTimeout(900_000)
    box.write('scratch/a.txt', 'one\ntwo\nthree\n')
    box.write('scratch/folder/b.txt', 'b')
    const memory = box.write('memory.jsonl', '{"type":"entity","name":"kept","entityType":"a","observations":[]}')
    const scratch = box.path('scratch')
    const target = [
      '--cwd',
      scratch,
      '--env',
      `MEMORY_FILE_PATH=${memory}`,
      '--',
      process.execPath,
      official(name),
      ...(name === 'filesystem' ? [scratch] : []),
    ]
    let [calls, reproduced] = [0, 0]
    for (const [tools, args = {}] of runs) {
      const { stdout, stderr } = await box.cli([
        'test',
        '--generate',
        ...tools,
        '--seed',
        '1',
        '--runs',
        '200',
        '--args',
        JSON.stringify(args),
        '--json',
        ...target,
      ])
      expect(stdout, stderr).not.toBe('')
      for (const json of elements(member(stdout, 'tools'))) {
        const { tool, outcome, problem = '', sent, accepted } = JSON.parse(json)
        calls += sent.valid + sent.invalid + sent.doubtful
        console.log(
          `    ${tool}: ${outcome}, ${accepted} of ${sent.valid} valid accepted, ${sent.invalid} invalid ${problem}`,
        )
        expect.soft(outcome).not.toBe('not-tested')
        for (const fault of elements(member(json, 'faults'))) {
          const { kind, message, scenario } = JSON.parse(fault)
          console.log(`      ${kind}: ${message} ${compactJson(member(fault, 'calls')).slice(0, 200)}`)
          if (!JSON.parse(fault).reproduced) continue
          reproduced++
          expect.soft((await box.cli(['test', scenario, ...target])).code).toBe(1)
        }
      }
    }
    console.log(`    ${runs.flatMap(([tools]) => tools).length} tools, ${calls} inputs, ${reproduced} faults`)
  })

# yaml-language-server: $schema=../../assets/scenario.schema.json
wirescope: 1
name: Repo analyzer
server: { command: wirescope, args: [example, repo-analyzer] }
vars: { folder: project }
steps:
  - call: analyze_codebase
    args: { path: '${folder}' }
    expect:
      - { path: $.json.languages, includes: { Python: { files: 1, lines: 3 } } }

  - name: excluded files are not counted
    call: analyze_codebase
    args: { path: '${folder}', exclude: ['*.py'] }
    expect:
      - { path: $.json.languages.Python, exists: false }

  - call: find_dependencies
    args: { path: '${folder}' }
    expect:
      - { path: '$.json.manifests[0].dependencies[*].name', equals: [requests, rich] }

  - name: a folder that is not there is refused
    call: find_dependencies
    args: { path: nowhere }
    expect: [{ outcome: tool-error }]

  - read: repo-analyzer://languages
    expect:
      - { path: $.json.Python, includes: .py }

  - prompt: review_repository
    args: { path: '${folder}' }
    expect:
      - { path: $.text, matches: 'on ${folder}\.' }

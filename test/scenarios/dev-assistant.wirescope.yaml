# yaml-language-server: $schema=../../assets/scenario.schema.json
wirescope: 1
name: Dev assistant
server: { command: wirescope, args: [example, dev-assistant, --root, project] }
steps:
  - call: read_file_safe
    args: { path: cart.py }
    save: { source: $.text }
    expect:
      - { path: $.text, matches: '^total = 1' }

  - name: 'a path that is ${why} is refused'
    call: read_file_safe
    each: refused-paths.csv
    args: { path: '${path}' }
    expect:
      - { outcome: tool-error }
      - { path: $.text, includes: There is no file }

  - name: the host's model writes the message, from the diff
    call: generate_commit_message
    args: { diff: '+${source}', style: conventional }
    answers: { sampling: 'feat: print the total' }
    expect:
      - { path: $.text, equals: 'feat: print the total' }
      - { path: '$.asked[0].params.systemPrompt', includes: Conventional Commits }
      - { path: '$.asked[0].params.messages[0].content.text', includes: '${source}' }

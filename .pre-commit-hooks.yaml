- id: spawn-ratchet
  name: spawn-ratchet
  description: Refuses a commit that adds a raw spawn to a test.
  entry: spawn-ratchet check --staged
  language: node
  # A deleted file makes its entries stale too, and pre-commit passes no deleted files.
  always_run: true
  pass_filenames: false

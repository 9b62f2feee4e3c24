# Both hooks check the whole workspace on every commit, because deleting or renaming one file breaks
# links in others, and pre-commit names no deleted file.
- id: wikic-check
  name: wikic check
  description: Check links and schemas, with a wikic that pre-commit installs.
  entry: wikic check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: wikic-check-system
  name: wikic check
  description: Check links and schemas, with the wikic that is on the PATH.
  entry: wikic check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

version: "2"

linters:
  default: standard
  settings:
    staticcheck:
      dot-import-whitelist: # so that a generator reads like its assembly
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
        - github.com/mmcloughlin/avo/reg

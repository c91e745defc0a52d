package accrete

// Input past these limits is refused. docs/input.md lists them.
const (
	maxColumns = 100_000
	maxClasses = 1000
	maxTasks   = 256
	maxDelay   = 100_000
	maxBatch   = 100_000
	maxSites   = 4096 // in one merge
	maxWeight  = 1e9

	// maxNameBytes bounds the name of a column, class or task.
	maxNameBytes = 4096
)

// Past these limits a cell counts as missing.
const (
	maxNumber     = 1e100
	maxCategories = 4096 // in one column
)

package tableio

import (
	"fmt"
	"time"
)

// Input past these limits is refused. docs/formats.md lists them.
const (
	maxRowBytes   = 16 << 20 // a line, a record or one cell
	maxColumns    = 100_000
	maxNameBytes  = 16 << 20 // all column names together
	maxDepth      = 64       // of nested JSON
	maxWindow     = 256 << 20
	maxPageBytes  = 256 << 20
	maxHeldBytes  = 512 << 20 // the parts of a workbook that stay in memory
	maxSheetBytes = 16 << 30
	maxSpoolBytes = 16 << 30
	maxWholeCells = 1 << 28 // in the one table of ReadFile or Parse, by default
)

// Where tables are cut. Changing these changes what a model learns from a file.
const (
	tableRows  = 1024
	tableCells = 1 << 19
	tableBytes = 32 << 20

	// The first table may have more cells, as a model judges the columns by it.
	firstTableCells = 2 << 20

	// Only longer cells count towards tableBytes. That leaves out numbers and
	// times, whose size depends on the format.
	shortCell = 40

	idleAfter = 200 * time.Millisecond
	maxLag    = time.Second
)

var (
	errLongRow     = fmt.Errorf("the row is longer than the limit of %d MiB; check the format, or shorten its cells", maxRowBytes>>20)
	errManyColumns = fmt.Errorf("there are more than %d columns, which is the limit; drop some, or check the format", maxColumns)
	errLongNames   = fmt.Errorf("the column names take more than the limit of %d MiB; shorten them", maxNameBytes>>20)
)

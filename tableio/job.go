package tableio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
)

var errEmpty = errors.New("the input is empty; it needs at least a header or one row")

// A job is the reading of one input. Each format is a plain loop over it, which
// blocks both for bytes and for the caller to take a table.
type job struct {
	ctx   context.Context // done when the Reader is closed
	name  string
	opts  Options
	whole bool // deliver one table, however long

	stream io.Reader
	stored *io.SectionReader // the same bytes, if they can be read in any order
	live   bool              // the stream may pause
	lag    time.Duration     // how long a slow stream has held up the next table

	totalLine int // the latest row's, if it looks like a total

	tables   chan *accrete.Table
	progress progress
	notes    notes
}

func newJob(ctx context.Context, r io.Reader, name string, opts Options) *job {
	return &job{ctx: ctx, name: name, opts: opts, stream: r, tables: make(chan *accrete.Table)}
}

// run delivers every table and returns io.EOF, or what went wrong.
func (j *job) run() error {
	if err := guarded(j.decode); err != nil {
		return j.locate(err)
	}
	j.noteTotal()
	return io.EOF
}

func (j *job) noteTotal() {
	if j.totalLine > 0 {
		j.note("the last row, line %d, looks like a total; remove it if it is not data", j.totalLine)
	}
}

// totalLine returns the line of t's last row if it starts as a total does, or 0.
func totalLine(t *accrete.Table) int {
	if last := t.Len() - 1; last >= 0 && len(t.Columns) > 1 {
		switch cell.FoldName(t.Columns[0].Cell(last)) {
		case "total", "total:", "totals", "grand total", "sum":
			return t.Lines[last]
		}
	}
	return 0
}

var errPanic = errors.New("cannot decode it")

// guarded turns a panic into an error, because libraries for binary formats
// trust their input more than we can.
func guarded(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Damaged("the file", fmt.Errorf("%w: %v", errPanic, cause))
		}
	}()
	return do()
}

func (j *job) deliver(t *accrete.Table) error {
	t.Source, j.lag = j.name, 0
	j.totalLine = totalLine(t)
	select {
	case j.tables <- t:
		return nil
	case <-j.ctx.Done():
		return j.ctx.Err()
	}
}

func (j *job) prefix() string {
	if j.name == "" {
		return ""
	}
	return j.name + ": "
}

func (j *job) locate(err error) error {
	return fmt.Errorf("%s%w", j.prefix(), err)
}

// note tells the user something, once for each format string.
func (j *job) note(format string, args ...any) {
	j.notes.add(format, func() string { return j.prefix() + fmt.Sprintf(format, args...) })
}

func atLine(line int, err error) error {
	return fmt.Errorf("line %d: %w", line, err)
}

type notes struct {
	mu            sync.Mutex
	topics, texts []string
}

func (n *notes) add(topic string, text func() string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.topics, topic) {
		n.topics, n.texts = append(n.topics, topic), append(n.texts, text())
	}
}

func (n *notes) get() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.texts)
}

type progress struct {
	mu          sync.Mutex
	done, total int64
}

func (p *progress) start(total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = 0, total
}

func (p *progress) add(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += int64(n)
}

func (p *progress) get() (done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.done, p.total
}

package tableio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"example.com/accrete"
)

// Options overrides what a [Reader] would work out from the content. The zero
// value suits nearly every file. An impossible value gives an [accrete.ErrSpec].
type Options struct {
	// Format is csv, tsv, jsonl, json, parquet, xlsx, arff, libsvm or npy. For
	// plain text it is text, paragraphs or lines, which say what makes a row.
	Format string

	// TextColumn names the column of plain text, by default "text". If it is set,
	// input that does not look like a table is read in the format text.
	TextColumn string

	// Delimiter separates the cells of delimited text. A space stands for any
	// run of spaces.
	Delimiter rune

	// Encoding names the character set of text, such as utf-16 or shift_jis.
	Encoding string

	// Sheet names the sheet of a workbook. The default is the first visible
	// one that has an expected column, or else holds a table.
	Sheet string

	// NoHeader says that the first row of delimited text or of a sheet is
	// data. The columns are then named 0, 1, 2 and so on.
	NoHeader bool

	// Expect lists columns that the caller will look for, such as the target.
	// It helps to find the header and the delimiter; none of them has to exist.
	Expect []string

	// MaxCells is about the most cells that [ReadFile] and [Parse] take into their
	// one table before they give up. Zero means 2²⁸. A Reader has no such limit.
	MaxCells int
}

func (o Options) maxCells() int { return cmp.Or(o.MaxCells, maxWholeCells) }

// A Reader is an [accrete.Source] for one file or stream. It parses one table
// ahead of its caller, in a goroutine that runs until the input ends, Next
// fails or the Reader is closed.
//
// Next is for one goroutine at a time. The other methods are safe to call from
// any.
type Reader struct {
	job     *job
	stop    context.CancelFunc
	file    *os.File // set if Close must close it
	started bool
	err     error // why the tables ended; valid once their channel is closed
}

// Open opens the named file. Faults in its content are reported by Next.
func Open(path string, opts Options) (*Reader, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.Join(fmt.Errorf("%s is a folder; name the files in it", path), file.Close())
	}
	r := NewReader(file, path, opts)
	r.file = file
	return r, nil
}

// NewReader returns a Reader of r, which is called name in tables and messages.
// It reads nothing until Next is called, and never closes r.
func NewReader(r io.Reader, name string, opts Options) *Reader {
	ctx, stop := context.WithCancel(context.Background())
	return &Reader{job: newJob(ctx, r, name, opts), stop: stop}
}

// ReadFile returns all the rows of the named file as one table.
func ReadFile(path string, opts Options) (*accrete.Table, error) {
	r, err := Open(path, opts)
	if err != nil {
		return nil, err
	}
	r.job.whole = true
	table, err := r.Next(context.Background())
	return table, errors.Join(err, r.Close())
}

// Next returns the next rows, or io.EOF after the last. An input with columns
// but no rows yields one table of no rows.
//
// If ctx is done first, Next returns its error and loses nothing: a later call
// carries on. Any other error is final.
func (r *Reader) Next(ctx context.Context) (*accrete.Table, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.job.ctx.Err() != nil {
		return nil, r.job.locate(fs.ErrClosed)
	}
	if !r.started {
		r.started = true
		go func() {
			r.err = r.job.run()
			close(r.job.tables)
		}()
	}
	select {
	case table, ok := <-r.job.tables:
		if !ok {
			return nil, r.err
		}
		return table, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-r.job.ctx.Done():
		return nil, r.job.locate(fs.ErrClosed)
	}
}

// Close stops the Reader and closes the file that [Open] opened. It does not
// wait for a read that is blocked on a stream given to [NewReader].
func (r *Reader) Close() error {
	r.stop()
	if r.file == nil {
		return nil
	}
	if err := r.file.Close(); !errors.Is(err, fs.ErrClosed) {
		return err
	}
	return nil
}

// Progress returns how much of the input has been read, in bytes or in rows as
// suits the format. The total is 0 if it is unknown.
func (r *Reader) Progress() (done, total int64) {
	return r.job.progress.get()
}

// Notes returns what the user should be told of the guesses made so far, such
// as title rows skipped. Each is a sentence that starts with the input's name.
func (r *Reader) Notes() []string {
	return r.job.notes.get()
}

package outputs

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/tableio"
)

// A Predictions is the file of --predictions, with a record for each input row. What
// it held before is untouched until there is something to write. The records of
// the first rows are then kept, if those rows were skipped as already learned.
type Predictions struct {
	path, format string
	model        *accrete.Model
	out          io.Writer
	file         *os.File // nil for standard output
	regular      bool     // the file can be read back, cut and synced

	writer  *tableio.Writer // nil until the first write
	header  *accrete.Table
	stale   bool  // the header that was written has other classes
	skipped int64 // rows before the first write
	blank   int64 // skipped rows whose predictions were not to be had
}

// OpenPredictions opens the file, and leaves its content as it is.
func OpenPredictions(con *terminal.Console, path, format string, model *accrete.Model) (*Predictions, error) {
	f := &Predictions{path: path, format: FormatOfFile(path, format), model: model, out: con.Out}
	if path == cmdline.Stdio {
		f.path = "standard output"
		return f, nil
	}
	info, err := os.Stat(path)
	f.regular = err != nil || info.Mode().IsRegular()
	access := os.O_WRONLY
	if f.regular {
		access = os.O_RDWR | os.O_CREATE
	}
	if f.file, err = os.OpenFile(path, access, 0o666); err != nil {
		return nil, cmdline.ExplainPath(err, "give --predictions a file in a folder that exists")
	}
	f.out = f.file
	return f, nil
}

// Add records the predictions for some rows; p is nil if the rows were skipped.
func (f *Predictions) Add(rows int, p *accrete.Prediction) error {
	switch {
	case p == nil && f.writer == nil:
		f.skipped += int64(rows)
		return nil
	case p == nil:
		return f.explain(f.writeBlanks(int64(rows)))
	case rows == 0:
		return nil
	}
	if err := f.start(); err != nil {
		return f.explain(err)
	}
	t := f.table(p)
	if err := f.admitClasses(t); err != nil {
		return f.explain(err)
	}
	return f.explain(f.writer.Write(t))
}

// table leaves features out of CSV, as they come and go. Learning gives no memberships.
func (f *Predictions) table(p *accrete.Prediction) *accrete.Table {
	fixed := *p
	fixed.ComponentIDs = nil
	if f.format != JSONL {
		fixed.FeatureIDs = nil
	}
	return fixed.Table()
}

// key names the column that every record has.
func (f *Predictions) key() string {
	if f.model.Spec().Goal == accrete.Encode {
		return "anomaly"
	}
	return "prediction"
}

// start readies the writer to follow the records of the skipped rows.
func (f *Predictions) start() error {
	if f.writer != nil {
		return nil
	}
	header, kept, err := f.keepEarlier()
	if err != nil {
		return err
	}
	none, err := f.model.Predict(new(accrete.Table))
	if err != nil {
		return err
	}
	headerTo := io.Discard // as the file already has it
	switch f.header = f.table(none); {
	case header == nil:
		headerTo = f.out
	case f.format != JSONL && none.Labels != nil:
		f.stale = !slices.Equal(frontend.ColumnNames(header), frontend.ColumnNames(f.header))
	default:
		f.header = header
	}
	if err := f.newWriter(headerTo); err != nil {
		return err
	}
	return f.writeBlanks(f.skipped - kept)
}

// newWriter fixes the columns of the records to come, and writes their header apart.
func (f *Predictions) newWriter(headerTo io.Writer) (err error) {
	sink := &struct{ io.Writer }{headerTo}
	if f.writer, err = NewWriter(sink, f.format); err != nil {
		return err
	}
	err = f.writer.Write(f.header)
	sink.Writer = f.out
	return err
}

// keepEarlier cuts the file after the whole records of the skipped rows. It returns
// their number and any header that it kept.
func (f *Predictions) keepEarlier() (header *accrete.Table, kept int64, err error) {
	if !f.regular {
		return nil, 0, nil
	}
	records := recordReader{in: bufio.NewReader(f.file), csv: f.format != JSONL}
	if f.skipped > 0 {
		header = records.header(f.key())
	}
	for header != nil && kept < f.skipped && records.next() != nil {
		kept++
	}
	if header == nil {
		records.end = 0
	}
	if records.err != nil {
		return nil, 0, records.err
	}
	_, err = f.file.Seek(records.end, io.SeekStart)
	return header, kept, errors.Join(err, f.file.Truncate(records.end))
}

func (f *Predictions) writeBlanks(rows int64) error {
	const most = 1024
	f.blank += rows
	for ; rows > 0; rows -= most {
		blanks := accrete.Column{Name: f.key(), Text: make([]string, min(rows, most))}
		if err := f.writer.Write(&accrete.Table{Columns: []accrete.Column{blanks}}); err != nil {
			return err
		}
	}
	return nil
}

// Sync makes the file complete and durable for every row so far.
func (f *Predictions) Sync() error {
	err := f.start()
	if err == nil {
		err = f.widen()
	}
	if err == nil && f.regular {
		err = f.file.Sync()
	}
	return f.explain(err)
}

// Close does not sync.
func (f *Predictions) Close() {
	_ = f.widen() // only a run that has already failed leaves any to do
	if f.file != nil {
		_ = f.file.Close() // sync has reported any failure that matters
	}
}

// explain does not wrap err: a closed pipe is a failure here, as it stops the learning.
func (f *Predictions) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: cannot write the predictions (%s); check that it is open and has room", f.path, err.Error())
}

// Notes says what the file lacks.
func (f *Predictions) Notes() (notes []string) {
	if f.blank > 0 {
		notes = append(notes, fmt.Sprintf(
			"%s has no earlier prediction for %s that --resume skipped, so those lines are empty",
			f.path, phrase.Counted(f.blank, "row")))
	}
	if f.stale {
		notes = append(notes, fmt.Sprintf("%s lacks the probabilities of the classes that came after its header; "+
			"write to a file, or add --output-format jsonl", f.path))
	}
	return notes
}

// A recordReader finds where the records of a predictions file end.
type recordReader struct {
	in  *bufio.Reader
	csv bool
	end int64 // of the last whole record
	err error
}

// header returns the columns as a table of no rows, or nil if this is no
// predictions file of the expected format.
func (r *recordReader) header(key string) *accrete.Table {
	start, _ := r.in.Peek(r.in.Size())
	opening := `^` + key + `[,\r\n]`
	if !r.csv {
		opening = `^\{"(` + key + `|f\d+)":`
	}
	if !regexp.MustCompile(opening).Match(start) {
		return nil
	}
	t := new(accrete.Table)
	if r.csv {
		names, err := csv.NewReader(bytes.NewReader(r.next())).Read()
		if err != nil {
			return nil
		}
		for _, name := range names {
			t.Columns = append(t.Columns, accrete.Column{Name: name})
		}
	}
	return t
}

// next returns the next record, or nil if what is left was cut short.
func (r *recordReader) next() []byte {
	var record []byte
	for quotes := 0; record == nil || r.csv && quotes%2 == 1; {
		line, err := r.in.ReadBytes('\n')
		if err != nil {
			if !errors.Is(err, io.EOF) {
				r.err = err
			}
			return nil
		}
		record, quotes = append(record, line...), quotes+bytes.Count(line, []byte{'"'})
	}
	r.end += int64(len(record))
	return record
}

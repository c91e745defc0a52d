package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"example.com/accrete"
	"example.com/accrete/tableio"
)

// A journal is the file of --predictions, with a record for each input row. What
// it held before is untouched until there is something to write. The records of
// the first rows are then kept, if those rows were skipped as already learned.
type journal struct {
	path, format string
	model        *accrete.Model
	out          io.Writer
	file         *os.File // nil for standard output
	regular      bool     // the file can be read back, cut and synced

	writer  *tableio.Writer // nil until the first write
	skipped int64           // rows before the first write
	blank   int64           // skipped rows whose predictions were not to be had
}

func openJournal(con *console, path, format string, model *accrete.Model) (*journal, error) {
	j := &journal{path: path, format: formatOfFile(path, format), model: model, out: con.out}
	if path == standardStream {
		j.path = "standard output"
		return j, nil
	}
	info, err := os.Stat(path)
	j.regular = err != nil || info.Mode().IsRegular()
	access := os.O_WRONLY
	if j.regular {
		access = os.O_RDWR | os.O_CREATE
	}
	if j.file, err = os.OpenFile(path, access, 0o666); err != nil {
		return nil, explainPath(err, "give --predictions a file in a folder that exists")
	}
	j.out = j.file
	return j, nil
}

// add records the predictions for some rows; p is nil if the rows were skipped.
func (j *journal) add(rows int, p *accrete.Prediction) error {
	switch {
	case p == nil && j.writer == nil:
		j.skipped += int64(rows)
		return nil
	case p == nil:
		return j.explain(j.writeBlanks(int64(rows)))
	case rows == 0:
		return nil
	}
	if err := j.start(); err != nil {
		return j.explain(err)
	}
	return j.explain(j.writer.Write(j.table(p)))
}

// table leaves classes and features out of CSV, whose header cannot grow with them.
func (j *journal) table(p *accrete.Prediction) *accrete.Table {
	fixed := *p
	if j.format != formatJSONL {
		fixed.Classes, fixed.FeatureIDs = nil, nil
	}
	return fixed.Table()
}

// key names the column that every record has.
func (j *journal) key() string {
	if j.model.Spec().Goal == accrete.Encode {
		return "anomaly"
	}
	return "prediction"
}

// start readies the writer to follow the records of the skipped rows.
func (j *journal) start() error {
	if j.writer != nil {
		return nil
	}
	header, kept, err := j.keepEarlier()
	if err != nil {
		return err
	}
	sink := &struct{ io.Writer }{io.Discard} // for a header that the file already has
	if header == nil {
		none, err := j.model.Predict(new(accrete.Table))
		if err != nil {
			return err
		}
		header, sink.Writer = j.table(none), j.out
	}
	if j.writer, err = newTableWriter(sink, j.format); err != nil {
		return err
	}
	if err := j.writer.Write(header); err != nil {
		return err
	}
	sink.Writer = j.out
	return j.writeBlanks(j.skipped - kept)
}

// keepEarlier cuts the file after the whole records of the skipped rows. It returns
// their number and any header that it kept.
func (j *journal) keepEarlier() (header *accrete.Table, kept int64, err error) {
	if !j.regular {
		return nil, 0, nil
	}
	records := recordReader{in: bufio.NewReader(j.file), csv: j.format != formatJSONL}
	if j.skipped > 0 {
		header = records.header(j.key())
	}
	for header != nil && kept < j.skipped && records.next() != nil {
		kept++
	}
	if header == nil {
		records.end = 0
	}
	if records.err != nil {
		return nil, 0, records.err
	}
	_, err = j.file.Seek(records.end, io.SeekStart)
	return header, kept, errors.Join(err, j.file.Truncate(records.end))
}

func (j *journal) writeBlanks(rows int64) error {
	const most = 1024
	j.blank += rows
	for ; rows > 0; rows -= most {
		blanks := accrete.Column{Name: j.key(), Text: make([]string, min(rows, most))}
		if err := j.writer.Write(&accrete.Table{Columns: []accrete.Column{blanks}}); err != nil {
			return err
		}
	}
	return nil
}

// sync makes the file complete and durable for every row so far.
func (j *journal) sync() error {
	err := j.start()
	if err == nil && j.regular {
		err = j.file.Sync()
	}
	return j.explain(err)
}

func (j *journal) close() {
	if j.file != nil {
		_ = j.file.Close() // sync has reported any failure that matters
	}
}

// explain does not wrap err: a closed pipe is a failure here, as it stops the learning.
func (j *journal) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: cannot write the predictions (%s); check that it is open and has room", j.path, err.Error())
}

func (j *journal) notes() []string {
	if j.blank == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s has no earlier prediction for %s that --resume skipped, so those lines are empty", j.path, counted(j.blank, "row"))}
}

// A recordReader finds where the records of a journal end.
type recordReader struct {
	in  *bufio.Reader
	csv bool
	end int64 // of the last whole record
	err error
}

// header returns the columns as a table of no rows, or nil if this is no journal
// of the expected format.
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
		for name := range strings.SplitSeq(strings.TrimSpace(string(r.next())), ",") {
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

package tableio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/accrete"
)

// A libsvmReader gathers lines of "label index:value ...". A table has only the
// features that its own rows use, so that a vast index space costs nothing.
type libsvmReader struct {
	cutter
	labels   column
	features map[uint64][]float64 // each up to the last row that uses it
}

type libsvmRow struct {
	label    value
	features []libsvmFeature
	queried  bool
}

type libsvmFeature struct {
	index uint64
	value float64
}

// startsLikeLibSVM judges by the first line that is more than a number.
func startsLikeLibSVM(sample []byte) bool {
	var row libsvmRow
	for line := range bytes.Lines(sample) {
		words := libsvmWords(line)
		if row.parse(words) != nil {
			return false
		}
		if len(words) > 1 {
			return len(row.features) > 0 || row.queried
		}
	}
	return false
}

func libsvmWords(line []byte) []string {
	line, _, _ = bytes.Cut(line, []byte{'#'})
	return strings.Fields(string(line))
}

func (j *job) readLibSVM(in *input) error {
	r := &libsvmReader{features: map[uint64][]float64{}}
	r.labels.Name = "label"
	r.cutter = cutter{job: j, take: r.table}
	in.onIdle = r.cut
	var row libsvmRow
	for {
		line, err := in.line()
		switch {
		case errors.Is(err, io.EOF) && !r.delivered && r.rows() == 0:
			return errEmpty
		case errors.Is(err, io.EOF):
			return r.finish()
		case err != nil:
			return err
		}
		words := libsvmWords(line)
		if len(words) == 0 {
			continue
		}
		if err := row.parse(words); err != nil {
			return atLine(in.lines, err)
		}
		if err := r.addRow(&row, in.lines); err != nil {
			return err
		}
	}
}

func (row *libsvmRow) parse(words []string) error {
	*row = libsvmRow{features: row.features[:0]}
	if len(words) > maxColumns {
		return errManyColumns
	}
	if len(words) > 0 && !strings.Contains(words[0], ":") {
		if err := row.parseLabel(words[0]); err != nil {
			return err
		}
		words = words[1:]
	}
	for _, word := range words {
		key, text, _ := strings.Cut(word, ":")
		if key == "qid" {
			row.queried = true
			continue
		}
		index, indexErr := strconv.ParseUint(key, 10, 64)
		v, valueErr := strconv.ParseFloat(text, 64)
		if indexErr != nil || valueErr != nil {
			return fmt.Errorf("%.40q is not a feature; write it as index:value, such as 3:0.5", word)
		}
		row.features = append(row.features, libsvmFeature{index, v})
	}
	return nil
}

// parseLabel keeps a list of labels, such as 1,3, as the name of one class.
func (row *libsvmRow) parseLabel(word string) error {
	for part := range strings.SplitSeq(word, ",") {
		var ok bool
		if row.label, ok = parseValue(part); !ok {
			return fmt.Errorf("the label %.40q is not a number; start each line with one", word)
		}
	}
	if strings.Contains(word, ",") {
		row.label = textValue(strings.Clone(word))
	}
	return nil
}

func (r *libsvmReader) addRow(row *libsvmRow, line int) error {
	if row.queried {
		r.job.note("qid is not a feature, and is left out")
	}
	width := 1 + len(r.features)
	for _, f := range row.features {
		if r.features[f.index] == nil {
			width++
		}
	}
	err := r.makeRoom(width)
	if err == nil && width > maxColumns {
		if r.job.whole {
			return atLine(line, errManyColumns)
		}
		err = r.cut()
	}
	if err != nil {
		return err
	}
	for _, f := range row.features {
		cells := r.features[f.index]
		if len(cells) > r.rows() {
			return atLine(line, fmt.Errorf("index %d appears twice; keep one", f.index))
		}
		r.features[f.index] = append(padded(cells, r.rows(), 0), f.value)
	}
	r.labels.set(r.rows(), row.label)
	return r.endRow(line, 1+len(r.features), longBytes(len(row.label.text)))
}

func (r *libsvmReader) table(rows int) *accrete.Table {
	labels := r.labels.take(rows)
	labels.Categorical = labels.Text != nil // or 1,3 would pass for a decimal
	t := &accrete.Table{Sparse: true, Columns: []accrete.Column{labels}}
	for _, index := range slices.Sorted(maps.Keys(r.features)) {
		t.Columns = append(t.Columns, accrete.Column{
			Name:    strconv.FormatUint(index, 10),
			Numbers: padded(r.features[index], rows, 0),
		})
	}
	clear(r.features)
	return t
}

package tableio

import (
	"bufio"
	"bytes"
	"context"
	"io"

	"example.com/accrete"
	"example.com/accrete/internal/fault"
)

// Parse returns the rows of a message, such as the body of a request, as one table.
// The message is uncompressed JSON, JSON Lines or delimited text, which Parse tells
// apart unless opts names one. For a few rows it is much quicker than a [Reader],
// whose notes it also returns.
func Parse(message []byte, name string, opts Options) (t *accrete.Table, notes []string, err error) {
	j := &job{ctx: context.Background(), name: name, opts: opts, whole: true, tables: make(chan *accrete.Table, 1)}
	if err := guarded(func() error { return j.parse(message) }); err != nil {
		return nil, nil, j.locate(err)
	}
	j.noteTotal()
	return <-j.tables, j.notes.get(), nil
}

func (j *job) parse(message []byte) error {
	if err := j.opts.check(); err != nil {
		return err
	}
	if len(message) == 0 {
		return errEmpty
	}
	in := j.inputOf(message)
	if plain := j.opts.Encoding == "" && message[0] < 0xEF && bytes.IndexByte(message[:min(len(message), 4)], 0) < 0; !plain {
		text, err := io.ReadAll(j.asUTF8(bufio.NewReader(bytes.NewReader(message))))
		if err != nil {
			return err
		}
		in = j.inputOf(bytes.TrimPrefix(text, []byte(byteOrderMark)))
	}
	switch format := j.opts.Format; {
	case format == "" && startsLikeJSON(in), format == "json", format == "jsonl":
		return j.readJSON(in)
	case format == "":
		return j.decodeText("csv", in)
	case format == "csv", format == "tsv":
		return j.decodeText(format, in)
	}
	return fault.Of(accrete.ErrSpec, "a message cannot be %s; use json, jsonl, csv or tsv", j.opts.Format)
}

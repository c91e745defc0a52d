package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/spill"
	"example.com/accrete/tableio"
)

// Each file under way holds a temporary file and a copy of a model. So many may be read at once
// to be learned, and as many again for answers or previews.
const filesAtOnce = 4

// wholeFiles has the routes that read a file as the command does. They are not bound by the
// server's timeout, only by the pauses of their client, and they run on the node that was asked.
type wholeFiles struct {
	*Server
	learning, asking chan struct{} // a value for each file under way
	teaching         sync.Map      // has the names of the models that are learning one
}

func (s *Server) addWholeFileRoutes() {
	f := &wholeFiles{Server: s, learning: make(chan struct{}, filesAtOnce), asking: make(chan struct{}, filesAtOnce)}
	const progress = "\n\nWith `progress`, the reply is JSON Lines. Each has `progress` or a piece of `csv`, " +
		"and the last has the `result` or a `problem`."
	lines := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	answers := map[string]*huma.MediaType{csvType: lines, linesType: lines}
	result := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[learnedFile](), true, "")
	handle(s, route{
		id: "preview", at: "POST /v1/preview", tag: rowsTag, access: Write, filters: true, takes: fileContent,
		recording: unrecorded,
		summary:   "Show how a file would be read",
		doc:       "It examines the first 5,000 rows, and makes no model.",
	}, f.preview)
	handle(s, route{
		id: "learn-file", at: "POST /v1/models/{name}/learn-file", tag: rowsTag, access: Write, reach: noOther,
		takes: fileContent, gives: map[string]*huma.MediaType{jsonType: {Schema: result}, linesType: lines},
		summary: "Learn a whole file",
		doc:     "It is read as accrete learn reads it, in any format. A fault in any row leaves all unlearned." + progress,
	}, f.learn)
	handle(s, route{
		id: "predict-file", at: "POST /v1/models/{name}/predict-file", tag: rowsTag, access: Predict, place: whereverKnown,
		takes: fileContent, gives: answers,
		summary: "Predict a whole file",
		doc:     "It answers with the CSV of accrete predict, and remembers no row." + progress,
	}, f.predict)
	handle(s, route{
		id: "forecast-file", at: "POST /v1/models/{name}/forecast-file", tag: rowsTag, access: Predict, place: whereverKnown,
		takes: fileContent, bodyless: true, gives: answers,
		summary: "Forecast every series, as a file",
		doc:     "It answers with the CSV of accrete forecast. A file gives the inputs known in advance." + progress,
	}, f.forecast)
}

// FileRequest is what every request with a whole file may say.
type FileRequest struct {
	Filename  string `query:"filename" maxLength:"1024" doc:"What messages call the file"`
	Format    string `query:"format" doc:"Such as csv, jsonl, parquet, xlsx or lines; detected by default"`
	Delimiter string `query:"delimiter" maxLength:"1" doc:"The character between cells; detected by default"`
	Encoding  string `query:"encoding" doc:"The character set, such as windows-1252; UTF-8 by default"`
	Sheet     string `query:"sheet" doc:"The name of a workbook's sheet"`
	NoHeader  bool   `query:"no_header" doc:"The first row is data"`

	Strict    bool     `query:"strict" doc:"Refuse a cell that does not fit its column, rather than count it as missing"`
	Accept    []string `query:"accept" doc:"Columns to take as they are, though they look unlike the model's; * is all"`
	Decimal   string   `query:"decimal" enum:"point,comma" doc:"The decimal mark, where the file leaves it in doubt"`
	DateOrder string   `query:"date_order" enum:"dmy,mdy" doc:"The order in dates, where the file leaves it in doubt"`
}

// An upload is a request's body, in a temporary file until it is closed. Once it is opened,
// it is an [accrete.Source].
type upload struct {
	*tableio.Reader
	request *FileRequest
	content *io.SectionReader
	read    atomic.Int64                  // rows
	opening atomic.Pointer[accrete.Table] // the first that was read
	close   func()
}

// receive takes one of the places, and stores the request's body.
func (f *wholeFiles) receive(c *call, in *FileRequest, places chan struct{}) (*upload, error) {
	select {
	case places <- struct{}{}:
	default:
		return nil, newProblem(http.StatusTooManyRequests,
			"%d files are being read, which is the limit; try again when one has finished", cap(places))
	}
	file, discard, err := spill.Scratch()
	if err != nil {
		<-places
		return nil, err
	}
	u := &upload{request: in, close: func() { discard(); <-places }}
	size, err := f.store(c, file)
	if u.content = io.NewSectionReader(file, 0, size); err != nil {
		u.close()
		return nil, err
	}
	return u, nil
}

func (f *wholeFiles) store(c *call, file *os.File) (size int64, err error) {
	limit, connection := f.config.MaxFile, http.NewResponseController(c.reply)
	_ = connection.SetWriteDeadline(time.Time{}) // it fails only where there is none
	defer func() { _ = connection.SetWriteDeadline(time.Now().Add(f.config.Timeout)) }()
	body, err := unpack(c.request)
	for err == nil && max(size, c.request.ContentLength) <= limit {
		const stretch = 256 << 10 // which must come within the timeout
		_ = connection.SetReadDeadline(time.Now().Add(f.config.Timeout))
		var n int64
		n, err = io.CopyN(file, body, stretch)
		size += n
	}
	_, onDisk := errors.AsType[*os.PathError](err)
	_, isProblem := errors.AsType[*problem](err)
	switch {
	case max(size, c.request.ContentLength) > limit:
		return 0, newProblem(http.StatusRequestEntityTooLarge,
			"the file is larger than this server's limit of %d bytes; compress it, or raise --max-file", limit)
	case errors.Is(err, io.EOF):
		_ = connection.SetReadDeadline(time.Time{}) // or it would end the request
		return size, nil
	case isProblem:
		return 0, err
	case onDisk:
		return 0, fmt.Errorf("the server cannot keep the file (%v); make room in its temporary folder", err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return 0, newProblem(http.StatusRequestTimeout, "the file stopped coming; send it again, or raise --timeout")
	}
	return 0, malformed("the file is damaged or cut short (%v); send it again", err)
}

// open starts to read the file for a model.
func (u *upload) open(model *accrete.Model, opts tableio.Options) {
	in := u.request
	opts.Format, opts.Encoding, opts.Sheet, opts.NoHeader = in.Format, in.Encoding, in.Sheet, in.NoHeader
	if in.Delimiter != "" {
		opts.Delimiter, _ = utf8.DecodeRuneInString(in.Delimiter)
	}
	// In a message, these marks set off a user's text and the settings that it advises.
	name := strings.NewReplacer(`"`, "'", "`", "'").Replace(cmp.Or(in.Filename, "the file"))
	u.Reader = tableio.NewReader(u.content, name, frontend.ReadFor(model, opts))
}

// Next implements [accrete.Source].
func (u *upload) Next(ctx context.Context) (*accrete.Table, error) {
	t, err := u.Reader.Next(ctx)
	if err == nil {
		u.read.Add(int64(t.Len()))
		u.opening.CompareAndSwap(nil, t)
	} else if errors.Is(err, io.EOF) && u.read.Load() == 0 && u.isOneLine() {
		err = errNoRows
	}
	return t, err
}

// isOneLine judges by the file's opening, which is longer than any real header.
func (u *upload) isOneLine() bool {
	opening, err := io.ReadAll(io.NewSectionReader(u.content, 0, 1<<20))
	if int64(len(opening)) < u.content.Size() {
		opening = bytes.ToValidUTF8(opening, nil) // a character may have been cut
	}
	return err == nil && (&cluster.Rows{Data: opening}).IsOneLine()
}

// share returns how much of the file some of the rows that have been read are.
func (u *upload) share(rows int64) float64 {
	done, total := u.Progress()
	if read := u.read.Load(); total > 0 && read > 0 {
		return min(1, float64(done)/float64(total)*float64(rows)/float64(read))
	}
	return 0
}

// Close removes the temporary file.
func (u *upload) Close() {
	if u.Reader != nil {
		_ = u.Reader.Close() // it has no file of its own
	}
	u.close()
}

var errNoRows = errors.New("the file has no rows; give at least one below the header")

// refuse takes what reading or learning the file has ended with to be its fault.
func (u *upload) refuse(err error) error {
	switch {
	case errors.Is(err, tableio.ErrNotUTF8):
		return refused("%v, or name its `encoding`, such as windows-1252, shift_jis or utf-16le", err)
	case u.isOneLine():
		return malformed("%v. The file has no line break: %s", err, cluster.KeepLines)
	}
	return refused("%v", err)
}

package tableio

import (
	"bufio"
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/accrete"
	"example.com/accrete/internal/fault"
)

var formats = []string{"csv", "tsv", "jsonl", "json", "parquet", "xlsx", "arff", "libsvm", "npy", "text", "paragraphs", "lines"}

var errBinary = errors.New("the content is neither text nor a known format; save it as one of " +
	strings.Join(formats, ", ") + ", or name its encoding with `encoding`")

// binaryFormats are known by their first bytes, each of which includes one that
// no header would have.
var binaryFormats = []struct{ magic, name string }{
	{"PAR1\x15", "parquet"},
	{"PK\x03\x04", "xlsx"},
	{npyMagic, "npy"},
}

var foreignFormats = []struct{ magic, advice string }{
	{"\xd0\xcf\x11\xe0", "this is an old (.xls) or password-protected workbook; save it as plain .xlsx or CSV"},
	{"\xfd7zXZ\x00", "this is compressed with xz; unpack it, or use gzip or zstd"},
	{"\x89ACC\r\n", "this is an accrete model; name a file of rows here, and give this one as `model`"},
	{"ARROW1\x00", "this is an Arrow or Feather file; save it as Parquet"},
	{"SQLite format 3\x00", "this is an SQLite database; export a table as CSV"},
}

func (o Options) check() error {
	if o.Format != "" && !slices.Contains(formats, o.Format) {
		return fault.Of(accrete.ErrSpec, "unknown format %q; use one of %s", o.Format, strings.Join(formats, ", "))
	}
	if !utf8.ValidRune(o.Delimiter) || strings.ContainsRune("\"\r\n", o.Delimiter) {
		return fault.Of(accrete.ErrSpec, "%q cannot be a delimiter; use another character", o.Delimiter)
	}
	if o.MaxCells < 0 {
		return fault.Of(accrete.ErrSpec, "a table is limited to %d cells; use a positive number", o.MaxCells)
	}
	_, err := namedEncoding(o.Encoding)
	return err
}

// decode works out the format and hands the input to its reader.
func (j *job) decode() error {
	if err := j.opts.check(); err != nil {
		return err
	}
	stream, err := j.unpack()
	if err != nil {
		return err
	}
	format, err := j.binaryFormat(stream)
	if err != nil {
		return err
	}
	switch format {
	case "parquet":
		return j.withStored(stream, j.readParquet)
	case "xlsx":
		return j.withStored(stream, j.readXLSX)
	case "npy":
		return j.readNPY(stream)
	}
	return j.decodeText(format, j.newInput(j.asUTF8(stream)))
}

// binaryFormat returns the format that the options name or the first bytes
// show, or "".
func (j *job) binaryFormat(stream *bufio.Reader) (string, error) {
	if j.opts.Format != "" {
		return j.opts.Format, nil
	}
	for _, f := range binaryFormats {
		if startsWith(stream, f.magic) {
			return f.name, nil
		}
	}
	for _, f := range foreignFormats {
		if startsWith(stream, f.magic) {
			return "", errors.New(f.advice)
		}
	}
	return "", nil
}

// startsWith waits for no more bytes than it takes to tell.
func startsWith(r *bufio.Reader, magic string) bool {
	for n := range len(magic) {
		if head, err := r.Peek(n + 1); err != nil || head[n] != magic[n] {
			return false
		}
	}
	return true
}

func (j *job) decodeText(format string, in *input) error {
	if format == "json" || format == "jsonl" || format == "" && startsLikeJSON(in) && (j.opts.TextColumn == "" || continuesLikeJSON(in)) {
		return j.readJSON(in)
	}
	formatOf := func(sample []byte) string {
		if format != "" {
			return format
		}
		return j.textFormat(sample)
	}
	sample, err := in.sample(func(sample []byte) bool {
		f := formatOf(sample)
		return f == "arff" || f == "libsvm" || slices.Contains(proseFormats, format) || j.findDialect(sample).rows > 0
	})
	if err != nil {
		return err
	}
	switch format := formatOf(sample); format {
	case "text", "paragraphs", "lines":
		return j.readProse(in, format)
	case "arff":
		return j.readARFF(in)
	case "libsvm":
		return j.readLibSVM(in)
	}
	return j.readCSV(in, j.findDialect(sample))
}

func (j *job) textFormat(sample []byte) string {
	switch {
	case startsLikeARFF(sample):
		return "arff"
	case startsLikeLibSVM(sample):
		return "libsvm"
	case j.opts.TextColumn != "" && j.looksLikeProse(sample):
		return "text"
	}
	return "csv"
}

// looksBinary tolerates a NUL in a cell of what is otherwise good text.
func looksBinary(head []byte) bool {
	nul := bytes.IndexByte(head, 0)
	return nul >= 0 && (!bytes.ContainsAny(head[:nul], "\r\n") || !utf8.Valid(head))
}

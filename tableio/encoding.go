package tableio

import (
	"bufio"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"example.com/accrete"
	"example.com/accrete/internal/fault"
)

const byteOrderMark = "\ufeff"

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// UTF-32 comes first because its mark starts with that of UTF-16.
var markedEncodings = []struct {
	mark string
	encoding.Encoding
}{
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", utf16LE},
	{"\xfe\xff", utf16BE},
	{byteOrderMark, encoding.Nop},
}

// namedEncoding returns nil for the empty name.
func namedEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	for _, spelling := range []string{name, strings.ReplaceAll(name, "-", "")} {
		if e, err := htmlindex.Get(spelling); err == nil {
			return e, nil
		}
	}
	return nil, fault.Of(accrete.ErrSpec, "unknown encoding %q; use a name such as utf-8, utf-16, windows-1252 or shift_jis", name)
}

// asUTF8 converts text whose encoding is marked, named or plain from its first
// bytes. Windows-1252 may show itself only late, and is left to [job.mend].
func (j *job) asUTF8(r *bufio.Reader) io.Reader {
	for _, e := range markedEncodings {
		if startsWith(r, e.mark) {
			return e.NewDecoder().Reader(r)
		}
	}
	e, _ := namedEncoding(j.opts.Encoding) // checked with the other options
	if e == nil {
		if e = unmarkedUTF16(r); e == nil {
			return r
		}
		j.note("read as UTF-16, though it has no byte-order mark; use `encoding` if that is wrong")
	}
	return e.NewDecoder().Reader(r)
}

// unmarkedUTF16 looks for the zero half of ASCII characters, which in any script
// include the delimiters and digits.
func unmarkedUTF16(r *bufio.Reader) encoding.Encoding {
	_, _ = r.Peek(2) // an error returns with the next read
	head, _ := r.Peek(min(r.Buffered(), 512))
	var little, big int
	for i := 0; i+1 < len(head); i += 2 {
		switch first, second := head[i], head[i+1]; {
		case first == 0 && second == 0:
			return nil
		case second == 0:
			little++
		case first == 0:
			big++
		}
	}
	// Text in UTF-8 that has a few NULs still has its line feeds beside letters.
	switch pairs := len(head) / 2; {
	case little > 4*big && little*8 > pairs && breaksAreWide(head, 1):
		return utf16LE
	case big > 4*little && big*8 > pairs && breaksAreWide(head, -1):
		return utf16BE
	}
	return nil
}

// breaksAreWide reports whether the first line feed, if any, has a zero on the
// given side.
func breaksAreWide(head []byte, side int) bool {
	for i := 1; i+1 < len(head); i++ {
		if head[i] == '\n' {
			return head[i+side] == 0
		}
	}
	return true
}

// mend returns text as it is if it is UTF-8, and otherwise reads it as Windows-1252.
func (j *job) mend(text []byte, line int) []byte {
	if utf8.Valid(text) {
		return text
	}
	j.note("line %d is not UTF-8, so such lines are read as Windows-1252; use `encoding` if that is wrong", line)
	mended, _ := charmap.Windows1252.NewDecoder().Bytes(text) // every byte decodes
	return mended
}

package tableio

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/tableio/internal/source"
)

func TestMain(m *testing.M) {
	// A default only: -rapid.seed=0 draws a new seed.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	modeltest.Main(m)
}

// checkSound fails unless the result is well-formed tables or a plain refusal.
func checkSound(t *testing.T, got result) {
	if errors.Is(got.err, source.ErrPanic) || errors.Is(got.err, io.EOF) || got.err == nil && len(got.tables) == 0 {
		t.Fatalf("%d tables and the error %v", len(got.tables), got.err)
	}
	for _, table := range got.tables {
		seen := map[string]bool{}
		for _, c := range table.Columns {
			if len(c.Numbers)+len(c.Text)+len(c.Times) != len(table.Lines) || seen[c.Name] {
				t.Fatalf("column %q is repeated or does not have %d cells", c.Name, len(table.Lines))
			}
			seen[c.Name] = true
		}
		if table.Weights != nil && len(table.Weights) != len(table.Lines) {
			t.Fatalf("%d weights for %d rows", len(table.Weights), len(table.Lines))
		}
	}
}

// crumbs is stored text that is read three bytes at a time.
type crumbs struct{ *strings.Reader }

func (c crumbs) Read(p []byte) (int, error) { return c.Reader.Read(p[:min(len(p), 3)]) }

// readSoundly also checks that it does not matter how the bytes arrive.
func readSoundly(t *testing.T, input string, opts Options) result {
	got := readText(input, opts)
	checkSound(t, got)
	if got.err == nil {
		sameRecords(t, read(crumbs{strings.NewReader(input)}, opts).must(t).records(), got.records())
	}
	return got
}

func addCases(f *testing.F, cases []readCase) {
	for _, c := range cases {
		if len(c.input) < 1000 {
			f.Add(c.input)
		}
	}
}

func FuzzDetection(f *testing.F) {
	for _, cases := range [][]readCase{jsonCases, arffCases, libsvmCases} {
		addCases(f, cases[:3])
	}
	f.Add(gzipped(f, "a,b\n1,2\n"))
	f.Add(encoded(f, utf16BE, "\ufeffa\tb\r\n1\t2"))
	f.Fuzz(func(t *testing.T, input string) {
		if !strings.HasPrefix(input, "PAR1") { // whose library may panic
			readSoundly(t, input, Options{})
		}
	})
}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,\"x\r\n\"\"y\"\n", "sep=;\rTitle;\r;\ra;a;\r\"1\" x;é;", "x y\n1 \"2\"\n", "a\n\"\"\n'=1",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, input string, noHeader bool) {
		readSoundly(t, input, Options{Format: "csv", NoHeader: noHeader, Expect: []string{"a"}})
	})
}

func FuzzWriter(f *testing.F) {
	f.Add("=1", "a\r\nb")
	f.Add("", "'-")
	f.Add("x", "y")
	f.Fuzz(func(t *testing.T, a, b string) {
		if !utf8.ValidString(a) || !utf8.ValidString(b) {
			return
		}
		text := written(t, "csv", tableOf(texts("x", a, b), texts("y", b, a)))
		sameRecords(t, readText(text, Options{}).must(t).records(), [][]string{{"x", "y"}, {a, b}, {b, a}})
	})
}

func FuzzJSON(f *testing.F) {
	addCases(f, jsonCases)
	f.Fuzz(func(t *testing.T, input string) {
		got := readSoundly(t, input, Options{Format: "json"})
		deep := got.err != nil && strings.Contains(got.err.Error(), "nested more than")
		if strings.HasPrefix(input, "{") && json.Valid([]byte(input)) && utf8.ValidString(input) && !deep {
			same(t, "rows in one valid object", got.must(t).sizes(), []int{1})
		}
	})
}

func FuzzARFF(f *testing.F) {
	addCases(f, arffCases)
	f.Fuzz(func(t *testing.T, input string) { readSoundly(t, input, Options{Format: "arff"}) })
}

func FuzzLibSVM(f *testing.F) {
	addCases(f, libsvmCases)
	f.Fuzz(func(t *testing.T, input string) { readSoundly(t, input, Options{Format: "libsvm"}) })
}

func FuzzNPY(f *testing.F) {
	for _, name := range []string{"rows", "fortran", "vector", "records"} {
		f.Add(fixture(f, "typed/"+name+".npy"))
	}
	f.Fuzz(func(t *testing.T, input string) { readSoundly(t, input, Options{Format: "npy"}) })
}

// FuzzSheet changes the XML, which the archive's checksums would shield.
func FuzzSheet(f *testing.F) {
	f.Add(sheetHeader + `<row r="4"><c r="B4" s="1"><v>1.5</v></c>` +
		`<c t="inlineStr"><is><t>_x000A_</t></is></c><c t="b"><v>1</v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) { checkSound(t, readText(workbookOf(t, rows), Options{})) })
}

func FuzzParquet(f *testing.F) {
	for _, name := range []string{"logical", "nested", "int96"} {
		f.Add(fixture(f, "typed/"+name+".parquet"))
	}
	f.Fuzz(func(t *testing.T, input string) {
		// A few bytes can stand for any number of rows, so only some are read.
		r := NewReader(strings.NewReader(input), "in", Options{Format: "parquet"})
		table, err := r.Next(t.Context())
		check(t, r.Close())
		if err == nil {
			checkSound(t, result{tables: []*accrete.Table{table}})
		} else if errors.Is(err, io.EOF) {
			t.Fatal("the input ended with neither a table nor an error")
		}
	})
}

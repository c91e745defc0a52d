package accrete_test

import (
	"bytes"
	"io"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/container"
	"example.com/accrete/internal/rig"
)

var sectionNames = []string{"schema", "metrics", "pending", "position", "lineage", "sharing", "drift", "learner"}

// addSeed adds the header and sections of a model file to the corpus.
func addSeed(f *testing.F, file []byte) {
	opened, err := container.Read(bytes.NewReader(file), int64(len(file)))
	rig.Must(f, err)
	parts := rig.Each(sectionNames, func(name string) []byte {
		content, err := io.ReadAll(opened.Sections[name])
		rig.Must(f, err)
		return content
	})
	rig.Want(f, "the seed put together again", bytes.Equal(putTogether(f, opened.Header, parts...), file), true)
	f.Add(opened.Header, parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7])
}

// putTogether returns a model file whose lengths and checksum are good.
func putTogether(t testing.TB, header []byte, contents ...[]byte) []byte {
	var file bytes.Buffer
	rig.Must(t, container.Write(&file, header, rig.Series(len(contents), func(i int) container.Section {
		return container.Section{Name: sectionNames[i], Write: func(w io.Writer) error {
			_, err := w.Write(contents[i])
			return err
		}}
	})))
	return file.Bytes()
}

// FuzzDecode alters the parts of a file behind its checksum. One that opens must
// give a model that works.
func FuzzDecode(f *testing.F) {
	kinds := []accrete.Kind{new(rig.Recorder).Kind(), forest.Kind()}
	for _, kind := range kinds {
		for _, goal := range kind.Goals {
			file := smallFile(f, kind, goal)
			addSeed(f, file)
			older, err := rig.Decode(file, kind)
			rig.Must(f, err)
			for range 12 {
				rig.Must(f, older.Learn(smallRows()))
			}
			addSeed(f, rig.Encode(f, older))
		}
	}
	f.Fuzz(func(t *testing.T, header, schema, metrics, pending, position, lineage, sharing, drift, learner []byte) {
		file := putTogether(t, header, schema, metrics, pending, position, lineage, sharing, drift, learner)
		m, err := rig.Decode(file, kinds...)
		if err != nil {
			return
		}
		// A model with another target, or a small budget, may refuse these rows.
		_, _ = m.Predict(smallRows())
		_, _ = m.LearnFrom(t.Context(), resume, accrete.SourceOf(smallRows()), accrete.SourceOf(smallRows()))
		_, _ = m.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(smallRows()))
		m.Summary()
		m.Tables()
		rig.Must(t, m.Encode(io.Discard))
	})
}

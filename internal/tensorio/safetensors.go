package tensorio

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"example.com/accrete/internal/fault"
)

// A safetensors file is the length of its header in eight bytes, the header as a
// JSON object of entries by name, and then the little-endian data.
type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int64  `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"` // from the end of the header
}

const (
	lengthBytes = 8
	metadataKey = "__metadata__"
)

var safetensorsFloats = map[string]floatType{"F64": double, "F32": single, "F16": half, "BF16": brain}

func readSafetensors(r io.ReaderAt, size int64, headerBytes uint64, room *allowance) ([]Tensor, error) {
	const header = "the safetensors header"
	if headerBytes > uint64(min(size-lengthBytes, maxHeaderBytes)) {
		return nil, fault.Damaged(header, fmt.Errorf("it claims to have %d bytes", headerBytes))
	}
	var entries map[string]json.RawMessage
	if err := json.NewDecoder(io.NewSectionReader(r, lengthBytes, int64(headerBytes))).Decode(&entries); err != nil {
		return nil, fault.Damaged(header, err)
	}
	if delete(entries, metadataKey); len(entries) > maxTensors {
		return nil, errManyTensors
	}
	start := lengthBytes + int64(headerBytes)
	data := io.NewSectionReader(r, start, size-start)
	var tensors []Tensor
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		var e entry
		if err := json.Unmarshal(entries[name], &e); err != nil {
			return nil, damagedTensor(name, errors.New("it lacks a sound type, shape or place"))
		}
		t := Tensor{Name: name, Shape: e.Shape, Type: e.Type}
		if err := e.fill(&t, data, room); err != nil {
			return nil, err
		}
		tensors = append(tensors, t)
	}
	return tensors, nil
}

func (e *entry) fill(t *Tensor, data *io.SectionReader, room *allowance) error {
	from, to := e.Offsets[0], e.Offsets[1]
	if from < 0 || to < from || to > data.Size() {
		return damagedTensor(t.Name, errors.New("it lies outside the file"))
	}
	float, ok := safetensorsFloats[e.Type]
	if !ok {
		return nil
	}
	count, err := room.take(t)
	if err != nil {
		return err
	}
	if count*int64(float.size) != to-from {
		return damagedTensor(t.Name, fmt.Errorf("it has %d bytes for %d numbers", to-from, count))
	}
	if t.Values, err = float.read(io.NewSectionReader(data, from, to-from), count, false); err != nil {
		return damagedTensor(t.Name, err)
	}
	return nil
}

// WriteSafetensors writes the tensors as F32 if that rounds none of their numbers,
// and otherwise as F64.
func WriteSafetensors(w io.Writer, tensors []Tensor, metadata map[string]string) error {
	entries, size, offset := map[string]any{}, exactSize(tensors), int64(0)
	if len(metadata) > 0 {
		entries[metadataKey] = metadata
	}
	for _, t := range tensors {
		end := offset + int64(size*len(t.Values))
		entries[t.Name] = entry{fmt.Sprint("F", 8*size), append([]int64{}, t.Shape...), [2]int64{offset, end}}
		offset = end
	}
	header, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	for len(header)%double.size != 0 { // so that the data can be mapped
		header = append(header, ' ')
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)); err != nil {
		return err
	}
	for _, t := range tensors {
		if err := writeValues(w, t.Values, size); err != nil {
			return err
		}
	}
	return nil
}

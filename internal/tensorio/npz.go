package tensorio

import (
	"archive/zip"
	"errors"
	"io"
	"path"
	"strings"

	"example.com/accrete/internal/fault"
)

// An array of numbers needs a header of 128 bytes.
const maxMemberHeaderBytes = 4096

var npyFloats = map[string]floatType{"f8": double, "f4": single, "f2": half}

func readNPZ(r io.ReaderAt, size int64, room *allowance) ([]Tensor, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are never used as paths
		return nil, fault.Damaged("the npz file", err)
	}
	if len(archive.File) > maxTensors {
		return nil, errManyTensors
	}
	var tensors []Tensor
	met := map[string]bool{}
	for _, member := range archive.File {
		if path.Base(member.Name) == "data.pkl" {
			return nil, errPickle
		}
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray || strings.HasPrefix(name, "__MACOSX/") {
			continue
		}
		if met[name] {
			return nil, damagedTensor(name, errors.New("it occurs twice"))
		}
		t := Tensor{Name: name}
		if err := readMember(&t, member, room); err != nil {
			return nil, err
		}
		tensors, met[name] = append(tensors, t), true
	}
	return tensors, nil
}

func readMember(t *Tensor, member *zip.File, room *allowance) error {
	r, err := member.Open()
	if err != nil {
		return damagedTensor(t.Name, err)
	}
	defer func() { _ = r.Close() }() // it only frees the decompressor
	h, err := ReadNPYHeader(r, maxMemberHeaderBytes)
	if err != nil {
		return damagedTensor(t.Name, err)
	}
	t.Shape, t.Type = h.Shape, h.Type
	float, ok := npyFloats[strings.TrimLeft(h.Type, "<>=")]
	if !ok {
		return nil
	}
	count, err := room.take(t)
	if err != nil {
		return err
	}
	if t.Values, err = float.read(r, count, h.Type[0] == '>'); err == nil {
		err = wantEnd(r)
	}
	if err != nil {
		return damagedTensor(t.Name, err)
	}
	if h.ByColumn {
		t.Values = byRow(t.Values, t.Shape)
	}
	return nil
}

// wantEnd reads the end of a member, at which its checksum is compared.
func wantEnd(r io.Reader) error {
	switch _, err := io.ReadFull(r, make([]byte, 1)); {
	case err == nil:
		return errors.New("it has more numbers than its shape")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

// byRow reorders values whose first index varies fastest.
func byRow(byColumn []float64, shape []int64) []float64 {
	values := make([]float64, len(byColumn))
	for i, v := range byColumn {
		rest, at := int64(i), int64(0)
		for _, n := range shape {
			rest, at = rest/n, at*n+rest%n
		}
		values[at] = v
	}
	return values
}

// WriteNPZ writes the tensors as float32 if that rounds none of their numbers, and
// otherwise as float64.
func WriteNPZ(w io.Writer, tensors []Tensor) error {
	archive, size := zip.NewWriter(w), exactSize(tensors)
	for _, t := range tensors {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: t.Name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := writeNPY(member, t, size); err != nil {
			return err
		}
	}
	return archive.Close()
}
